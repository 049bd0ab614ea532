<!-- @component The line under a view, for its figures and its controls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { children }: { children: Snippet } = $props();
</script>

<div class="muted flex-row tiny">{@render children()}</div>

<style>
  div {
    flex: none;
    flex-wrap: wrap;
    gap: 0 var(--space-2);
    min-height: var(--control-sm);
    padding: 0 var(--space-2) 0 var(--space-4);
    border-top: 1px solid var(--border);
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
