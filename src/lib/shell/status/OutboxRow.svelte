<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import Clock from '@lucide/svelte/icons/clock';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import X from '@lucide/svelte/icons/x';
  import { formatCount } from '#protocol/format';
  import { useSession } from '$lib/session/session.svelte';
  import Row from '$lib/ui/Row.svelte';
  import { NEW_CHAT_DRAFT } from '$lib/store/drafts';
  import type { PendingOperation } from '$lib/sync/view';
  import { chipsInEntry } from '$lib/sync/view-queries';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { describeOperation } from './describe-operation';

  let { entry }: { entry: PendingOperation } = $props();

  const session = useSession();
  const { operation } = $derived(entry);
  const isRefused = $derived(entry.state === 'refused');
  const title = $derived(describeOperation(operation, session.view.conversations));
  const detail = $derived.by(() => {
    if (entry.problem) return entry.problem.message;
    if (entry.state === 'sending') return 'On its way';
    const files = chipsInEntry(session.view, entry.id).reduce((sum, chip) => sum + chip.files, 0);
    return files > 0 ? `With ${formatCount(files, 'file')}` : undefined;
  });

  /** Where a cancelled message's text and files return to. */
  function draftOf(conversationId: string): string {
    const exists = session.view.conversations.some(({ id }) => id === conversationId);
    return exists ? conversationId : NEW_CHAT_DRAFT;
  }

  async function cancel(): Promise<void> {
    const draftId =
      operation.type === 'send-message' ? draftOf(operation.conversationId) : undefined;
    const cancelled = await session.commands.cancelEntry(entry.id, draftId);
    if (!cancelled) toast.show('Too late to cancel: the server may have it already');
    else if (draftId) toast.show('The message is a draft again');
  }
</script>

<Row
  {title}
  {detail}
  icon={isRefused ? CircleAlert : Clock}
  tone={isRefused ? 'danger' : 'neutral'}
>
  <div>
    {#if operation.type === 'write-file' && isRefused}
      <CopyButton text={operation.text} label="Copy the unsaved text" />
    {/if}
    {#if isRefused}
      <IconButton
        size="sm"
        icon={RotateCw}
        label="Retry: {title}"
        onclick={() => session.commands.retryEntry(entry.id).catch(toast.error)}
      />
    {/if}
    {#if entry.state !== 'sending'}
      <IconButton
        size="sm"
        icon={X}
        label="Cancel: {title}"
        onclick={() => cancel().catch(toast.error)}
      />
    {/if}
  </div>
</Row>

<style>
  div {
    display: flex;
  }
</style>
