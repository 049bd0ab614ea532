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

<div class="question stack" role="group" aria-labelledby={titleId} data-testid={testid}>
  <h2 class="flex-row wraps" id={titleId}><Mark size={18} />{title}</h2>
  {@render children()}
  <div class="answers cluster">
    <p class="muted small">{remark}</p>
    {@render answers()}
  </div>
</div>

<style>
  .question {
    --code-height: min(12rem, 20cqh);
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
    gap: var(--space-2);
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
    justify-content: flex-end;
  }

  p {
    flex: 1 1 10rem;
  }
</style>
