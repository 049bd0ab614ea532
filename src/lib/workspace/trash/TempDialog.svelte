<script lang="ts">
  import type { Cleared, TempUsage, Usage } from '#protocol/files';
  import { formatBytes, formatCount } from '#protocol/format';
  import { UPLOADS_FOLDER } from '#protocol/paths';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSession } from '$lib/session/session.svelte';
  import { Attempt } from '$lib/ui/attempt.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Placeholder from '../Placeholder.svelte';

  let { onclose }: { onclose: () => void } = $props();

  const session = useSession();
  const temp = new Remote<TempUsage>('/api/workspace/temp');
  const attempt = new Attempt();
  const problem = $derived(
    session.isOnline ? (attempt.failure ?? temp.problem?.message) : 'Clearing needs the server.',
  );
  const hasUnsent = $derived(session.view.chips.some(({ place }) => place.in !== 'drawer'));

  function describe({ files, bytes }: Usage): string {
    return `${formatCount(files, 'file')} (${formatBytes(bytes)})`;
  }

  async function submit(): Promise<void> {
    const cleared = await api<Cleared>('/api/workspace/temp/clear', { method: 'POST' });
    toast.show(`Moved ${describe(cleared)} to the trash`);
    onclose();
  }
</script>

<FormDialog
  title="Uploads in {UPLOADS_FOLDER}/"
  verb="Clear unused uploads"
  disabled={!temp.value?.unused.files}
  {attempt}
  {submit}
  {onclose}
>
  {#if problem}<Callout tone="danger">{problem}</Callout>{/if}
  {#if temp.value}
    <p>What you add to a chat lands in this folder, which holds {describe(temp.value)}.</p>
    <p class="muted">
      {#if temp.value.unused.files > 0}
        Clearing moves {describe(temp.value.unused)} that no conversation uses to the trash.
      {:else}
        There is no unused upload to clear.
      {/if}
    </p>
    {#if hasUnsent && temp.value.unused.files > 0}
      <Callout tone="warning">
        A message on this device has not been sent yet, so its files count as unused.
      </Callout>
    {/if}
  {:else if !problem}
    <Placeholder />
  {/if}
</FormDialog>
