<!-- @component A line above the content, where it is not simply the file as it is now. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { children }: { children: Snippet } = $props();
</script>

<p class="small" role="status">{@render children()}</p>

<style>
  p {
    flex: none;
    padding: 6px var(--space-4);
    background: var(--warning-soft);
    color: var(--warning);
  }
</style>
