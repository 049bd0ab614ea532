<!-- @component A long list, a page at a time. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import Button from '$lib/ui/Button.svelte';

  let {
    items,
    size,
    children,
  }: { items: Item[]; size: number; children: Snippet<[Item, number]> } = $props();
  let pages = $state(1);
</script>

{#each items.slice(0, size * pages) as item, nth (nth)}{@render children(item, nth)}{/each}
{#if items.length > size * pages}
  <Button size="sm" variant="ghost" onclick={() => (pages *= 5)}>
    Show more of the {items.length.toLocaleString()}
  </Button>
{/if}
