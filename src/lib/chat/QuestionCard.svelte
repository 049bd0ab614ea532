<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Icon } from '$lib/ui/icon';

  interface Props {
    title: string;
    icon: Icon;
    /** Beside the answers. */
    remark: string;
    testid: string;
    children: Snippet;
    answers: Snippet;
  }

  let { title, icon: Mark, remark, testid, children, answers }: Props = $props();
  const titleId = $props.id();
</script>

<div class="question" role="group" aria-labelledby={titleId} data-testid={testid}>
  <h2 id={titleId}><Mark size={18} />{title}</h2>
  {@render children()}
  <div class="answers">
    <p class="muted">{remark}</p>
    {@render answers()}
  </div>
</div>

<style>
  .question {
    --code-height: min(12rem, 20cqh);
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 10px;
    padding: var(--space-3);
    border: 1px solid color-mix(in srgb, var(--warning) 40%, transparent);
    border-radius: var(--radius-lg);
    background: var(--bg-raised);
  }

  /* What is being approved must not hide beyond the right edge. */
  .question :global(pre) {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  h2 {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    overflow-wrap: anywhere;
  }

  h2 :global(svg) {
    color: var(--warning);
  }

  /* On a phone that lies on its side the card scrolls, and its answers must stay in reach. */
  .answers {
    position: sticky;
    bottom: 0;
    margin: calc(-1 * var(--space-1));
    padding: var(--space-1);
    background: var(--bg-raised);
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: flex-end;
    gap: var(--space-2);
  }

  p {
    flex: 1 1 10rem;
    font-size: var(--text-sm);
  }
</style>
