<script lang="ts">
  import type { Snippet } from 'svelte';

  let { children }: { children: Snippet } = $props();
</script>

<ul class="panel plain-list">{@render children()}</ul>

<style>
  ul:not(:has(> :global(li))) {
    display: none;
  }
</style>
