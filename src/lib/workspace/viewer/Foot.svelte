<!-- @component The line under a view, for its figures and its controls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { children }: { children: Snippet } = $props();
</script>

<div class="muted">{@render children()}</div>

<style>
  div {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 var(--space-2);
    min-height: var(--control-sm);
    padding: 0 var(--space-2) 0 var(--space-4);
    border-top: 1px solid var(--border);
    font-size: var(--text-xs);
    font-variant-numeric: tabular-nums;
  }

  div > :global(:first-child) {
    margin-inline-end: auto;
  }

  div :global(select) {
    height: var(--control-sm);
    border: 0;
    background: var(--bg);
    field-sizing: content;
  }
</style>
