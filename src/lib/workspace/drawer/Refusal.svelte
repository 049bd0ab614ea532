<!-- @component A change that the server refused. It stays, with its text, until the user decides. -->
<script lang="ts">
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { saveContent } from '../model/download';
  import { failureOf, type FileEntry } from '../model/outbox.svelte';
  import { useActions } from './actions.svelte';

  let { entry }: { entry: FileEntry } = $props();

  const { files } = useActions();
  const { operation, problem } = $derived(entry);
  const text = $derived(operation.type === 'write-file' ? operation.text : '');

  async function replace(): Promise<void> {
    if (operation.type !== 'move') return;
    const again = { ...operation, replace: true };
    await files.outbox.cancel(entry.id);
    await files.submit(again);
  }

  const run = (work: () => Promise<void>) => (): void => void work().catch(toast.error);
</script>

<Callout tone="danger" data-testid="refusal">
  <strong>{failureOf(operation)}</strong>
  <p>{problem?.message}</p>
  {#snippet actions()}
    {#if text}
      <Button size="sm" onclick={() => saveContent(nameOf(operation.path), text)}>
        Download my text
      </Button>
    {/if}
    {#if operation.type === 'move' && problem?.code === 'name-taken'}
      <Button size="sm" onclick={run(replace)}>Replace</Button>
    {:else if problem?.code !== 'version-changed'}
      <Button size="sm" onclick={run(() => files.session.commands.retryEntry(entry.id))}>
        Retry
      </Button>
    {/if}
    <Button size="sm" onclick={run(() => files.outbox.cancel(entry.id))}>
      {text ? 'Discard' : 'Dismiss'}
    </Button>
  {/snippet}
</Callout>

<style>
  strong {
    font-weight: 600;
  }
</style>
