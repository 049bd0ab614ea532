<script lang="ts">
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import DeletedList from './DeletedList.svelte';
  import TurnList from './TurnList.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const LISTS = { Changes: TurnList, 'Deleted files': DeletedList };
  let chosen = $state<keyof typeof LISTS>('Changes');
  const List = $derived(LISTS[chosen]);
</script>

<Dialog title="History" size="md" {onclose}>
  <div>
    {#each ['Changes', 'Deleted files'] as const as name (name)}
      <Button
        size="sm"
        variant={chosen === name ? 'secondary' : 'ghost'}
        aria-pressed={chosen === name}
        onclick={() => (chosen = name)}
      >
        {name}
      </Button>
    {/each}
  </div>
  <List />
</Dialog>

<style>
  div {
    display: flex;
    gap: var(--space-1);
  }
</style>
