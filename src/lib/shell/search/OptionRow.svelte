<script lang="ts">
  import type { HTMLAttributes } from 'svelte/elements';
  import { marksIn } from '#protocol/search/hits';
  import type { Query } from '#protocol/search/query';
  import type { Option } from './options';

  interface Props extends HTMLAttributes<HTMLElement> {
    option: Option;
    query?: Query;
    isActive: boolean;
  }

  let { option, query, isActive, ...rest }: Props = $props();
</script>

{#snippet marked(text: string, marks: Option['marks'])}
  {#each marks as [start, end], n (start)}{text.slice(marks[n - 1]?.[1], start)}<mark>
      {text.slice(start, end)}
    </mark>{/each}{text.slice(marks.at(-1)?.[1])}
{/snippet}

<div class="muted" role="option" aria-selected={isActive} tabindex="-1" {...rest}>
  <option.icon size={16} />
  <span class="title truncate semibold">
    {@render marked(option.title, query ? marksIn(option.title, query).marks : [])}
  </span>
  <span class="muted truncate tiny">{option.detail}</span>
  {#if option.snippet}
    <p class="muted clamp small" dir="auto">
      {@render marked(option.snippet, option.marks)}
    </p>
  {/if}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: 16px minmax(0, 1fr) fit-content(45%);
    align-content: center;
    align-items: center;
    gap: 2px 10px;
    min-height: var(--control);
    padding: var(--space-2) 10px;
    border-radius: var(--radius-md);
    outline: none;
    cursor: pointer;
    scroll-margin-block: var(--space-6) var(--space-2);
  }

  [aria-selected='true'] {
    background: var(--bg-hover);
  }

  .title {
    color: var(--text);
  }

  p {
    grid-column: 2 / -1;
  }

  mark {
    background: none;
    color: var(--accent);
    font-weight: 600;
  }
</style>
