<!-- @component A line of a history list, which opens to show more. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    detail: string;
    open?: boolean;
    /** Buttons at the end of the line. */
    actions?: Snippet;
    children: Snippet;
  }

  let { title, detail, open = $bindable(false), actions, children }: Props = $props();
  const Chevron = $derived(open ? ChevronDown : ChevronRight);
</script>

<li data-testid="history-entry">
  <div class="line flex-row">
    <button class="flex-row fill" type="button" aria-expanded={open} onclick={() => (open = !open)}>
      <Chevron size={16} strokeWidth={1.75} />
      <span class="text fill">
        <span class="title wraps" {title}>{title}</span>
        <small class="muted tiny">{detail}</small>
      </span>
    </button>
    {@render actions?.()}
  </div>
  {#if open}{@render children()}{/if}
</li>

<style>
  li + :global(li) {
    border-top: 1px solid var(--border);
  }

  .line,
  button {
    gap: var(--space-2);
  }

  .line {
    padding-right: var(--space-3);
  }

  button {
    padding: var(--space-2) 0 var(--space-2) var(--space-3);
    outline-offset: -2px;
  }

  .text {
    display: grid;
  }

  .title {
    max-height: 3lh;
    overflow: hidden;
  }
</style>
