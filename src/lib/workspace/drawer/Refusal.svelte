<!-- @component A change that the server refused. It stays, with its text, until the user decides. -->
<script lang="ts">
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { handOver } from '$lib/ui/hand-over';
  import { failureOf, type FileEntry } from '../model/outbox.svelte';
  import { fetchEntry } from '../model/server';
  import { useActions } from './actions.svelte';

  let { entry }: { entry: FileEntry } = $props();

  const { files } = useActions();
  const { operation, problem } = $derived(entry);
  const text = $derived(operation.type === 'write-file' ? operation.text : '');

  const hasChanged = $derived(problem?.code === 'version-changed');

  async function insist(): Promise<void> {
    const again = { ...operation };
    if (again.type === 'move' && !hasChanged) again.replace = true;
    if (again.type === 'delete') again.unseenMs = undefined;
    if (hasChanged && 'version' in again) again.version = (await fetchEntry(again.path)).version;
    if (await files.session.commands.cancelEntry(entry.id)) await files.submit(again);
  }
</script>

<Callout tone="danger" data-testid="refusal">
  <strong>{failureOf(operation)}</strong>
  <p>{problem?.message}</p>
  {#snippet actions()}
    {#if text}
      <Button size="sm" onclick={() => handOver(nameOf(operation.path), text)}>
        Download my text
      </Button>
    {/if}
    {#if operation.type === 'move' && problem?.code === 'name-taken'}
      <Button size="sm" onclick={insist}>Replace</Button>
    {:else if hasChanged && operation.type !== 'write-file'}
      <Button size="sm" onclick={insist}>
        {operation.type === 'delete' ? 'Delete' : 'Do it'} anyway
      </Button>
    {:else if !hasChanged}
      <Button size="sm" onclick={() => files.session.commands.retryEntry(entry.id)}>Retry</Button>
    {/if}
    <Button size="sm" onclick={() => files.outbox.cancel(entry.id)}>
      {text ? 'Discard' : 'Dismiss'}
    </Button>
  {/snippet}
</Callout>
