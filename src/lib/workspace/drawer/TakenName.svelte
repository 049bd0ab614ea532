<!-- @component What to do when a move or a rename meets something of the same name. -->
<script lang="ts">
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import type { Item } from '../model/item';
  import { useActions } from './actions.svelte';

  let { item, to, onclose }: { item: Item; to: string; onclose: () => void } = $props();
  const actions = useActions();
  const canMerge = $derived(item.kind === 'folder' && actions.files.find(to)?.kind === 'folder');

  const choose = (work: () => Promise<void>) => (): Promise<void> => {
    const working = work();
    onclose();
    return working;
  };
</script>

<Dialog
  title="Replace {nameOf(to)}?"
  description="{to} already exists. If you replace it, it goes to the trash."
  {onclose}
  actions={choices}
/>

{#snippet choices()}
  <Button onclick={onclose}>Cancel</Button>
  <Button onclick={choose(() => actions.submitMove(item, actions.freePath(to, item.kind)))}>
    Keep both
  </Button>
  {#if canMerge}<Button onclick={choose(() => actions.merge(item, to))}>Merge</Button>{/if}
  <Button variant="danger" onclick={choose(() => actions.submitMove(item, to, true))}>
    Replace
  </Button>
{/snippet}
