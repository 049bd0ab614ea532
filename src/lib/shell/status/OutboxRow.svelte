<script lang="ts">
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import Clock from '@lucide/svelte/icons/clock';
  import RotateCw from '@lucide/svelte/icons/rotate-cw';
  import X from '@lucide/svelte/icons/x';
  import { formatCount } from '#protocol/format';
  import { useChat } from '$lib/chat/chat.svelte';
  import { cancelChange } from '$lib/session/cancel-change';
  import { useSession } from '$lib/session/session.svelte';
  import Row from '$lib/ui/Row.svelte';
  import type { PendingOperation } from '$lib/sync/view';
  import { chipsInEntry } from '$lib/sync/view-queries';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { describeOperation } from './describe-operation';

  let { entry }: { entry: PendingOperation } = $props();

  const session = useSession();
  const chat = useChat();
  const { operation } = $derived(entry);
  const isRefused = $derived(entry.state === 'refused');
  const title = $derived(describeOperation(operation, session.view.conversations));
  const detail = $derived.by(() => {
    if (entry.problem) return entry.problem.message;
    if (entry.state === 'sending') return 'On its way';
    const files = chipsInEntry(session.view, entry.id).reduce((sum, chip) => sum + chip.files, 0);
    return files > 0 ? `With ${formatCount(files, 'file')}` : undefined;
  });

  async function cancel(): Promise<void> {
    if (operation.type !== 'send-message') return cancelChange(session.commands, entry);
    if (await chat.cancel(entry.id)) toast.show('The message is a draft again');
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
        onclick={() => session.commands.retryEntry(entry.id)}
      />
    {/if}
    {#if entry.state !== 'sending'}
      <IconButton size="sm" icon={X} label="Cancel: {title}" onclick={cancel} />
    {/if}
  </div>
</Row>

<style>
  div {
    display: flex;
  }
</style>
