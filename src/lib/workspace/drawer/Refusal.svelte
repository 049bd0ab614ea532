<!-- @component A change that the server refused. It stays, with its text, until the user decides. -->
<script lang="ts">
  import { nameOf } from '#protocol/paths';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { handOver } from '$lib/ui/hand-over';
  import { failureOf, type FileEntry } from '../model/outbox.svelte';
  import { useActions } from './actions.svelte';

  let { entry }: { entry: FileEntry } = $props();

  const { files } = useActions();
  const { operation, problem } = $derived(entry);
  const text = $derived(operation.type === 'write-file' ? operation.text : '');

  /** The folder is the same one, so it was refused for what it has gained. */
  const hasGained = $derived(
    operation.type === 'delete' &&
      problem?.code === 'version-changed' &&
      files.find(operation.path)?.version === operation.version,
  );

  async function insist(): Promise<void> {
    const again = { ...operation };
    if (again.type === 'move') again.replace = true;
    if (again.type === 'delete') again.unseenMs = undefined;
    if (await files.session.commands.cancelEntry(entry.id)) await files.submit(again);
  }

  const run = (work: () => Promise<void>) => (): void => void work().catch(toast.error);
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
      <Button size="sm" onclick={run(insist)}>Replace</Button>
    {:else if hasGained}
      <Button size="sm" onclick={run(insist)}>Delete anyway</Button>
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
