<!-- @component The room that earlier versions take on the server, and its budget. -->
<script lang="ts">
  import { HoldallError } from '#protocol/errors';
  import { formatBytes, formatCount } from '#protocol/format';
  import type { HistoryUse } from '#protocol/history';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import Answer from '../parts/Answer.svelte';
  import InlineForm from '../parts/InlineForm.svelte';

  const ROUTE = '/api/settings/history';
  const GB = 1e9;

  const use = new Remote<HistoryUse>(ROUTE, 'history');
  const stored = $derived(use.value?.isAutomatic === false ? asTyped(use.value.budgetBytes) : '');
  let typed = $derived(stored);
  /** A budget that would remove copies, until it is confirmed. */
  let lowered = $state<number>();
  let isClearing = $state(false);

  /** Not rounded, so that saving it again changes nothing. */
  function asTyped(bytes: number): string {
    return bytes < GB ? `${bytes / 1e6} MB` : `${bytes / GB} GB`;
  }

  async function submit(text: string): Promise<void> {
    const amount = /^(\d*[.,]?\d+)\s*(gb?|mb?)?$/i.exec(text);
    if (text && !amount)
      throw new HoldallError('bad-request', 'Type a size, such as 20 GB or 500 MB');
    const unit = /^m/i.test(amount?.[2] ?? '') ? 1e6 : GB;
    const bytes = amount && Math.round(Number(amount[1]?.replace(',', '.')) * unit);
    if (bytes !== null && bytes < (use.value?.bytes ?? 0)) lowered = bytes;
    else await save(bytes);
  }

  async function save(budgetBytes: number | null): Promise<void> {
    use.value = await api<HistoryUse>(ROUTE, { method: 'PUT', body: { budgetBytes } });
    toast.show('History budget saved');
  }
</script>

<Answer of={use}>
  {#snippet children({ bytes, earlierBytes, trashBytes, budgetBytes, uncopied, damage })}
    {#if damage}<Callout tone="warning">{damage}</Callout>{/if}
    <Rows>
      <Row
        title="{formatBytes(bytes)} of {formatBytes(budgetBytes)} in use"
        detail="{formatBytes(
          earlierBytes,
        )} is earlier versions, of which the large and old go first, and {formatBytes(
          trashBytes,
        )} the trash."
      >
        <Button size="sm" disabled={earlierBytes === 0} onclick={() => (isClearing = true)}>
          Clear history
        </Button>
      </Row>
      {#if uncopied.files > 0}
        <Row
          title="{formatCount(uncopied.files, 'file')} without a copy, {formatBytes(
            uncopied.bytes,
          )}"
          detail="If there is no room for a copy, you are asked before a command runs."
        />
      {/if}
    </Rows>
    <InlineForm
      label="History budget"
      placeholder="Automatic"
      hint="A size, such as 20 GB. Left empty, it is half of the free disk space."
      required={false}
      verb="Set budget"
      {submit}
      bind:value={typed}
    />
  {/snippet}
</Answer>
{#if lowered !== undefined}
  {const bytes = $derived(lowered)}
  <ConfirmDialog
    title="Lower the budget to {formatBytes(bytes)}?"
    description="The history takes more than that. Earlier versions, and last of all those of deleted files, will be deleted for good."
    confirm="Lower it"
    onconfirm={() => save(bytes)}
    onclose={() => (lowered = undefined)}
  />
{:else if isClearing}
  <ConfirmDialog
    title="Clear the history?"
    description="Earlier versions will be deleted for good, and undo cannot bring them back."
    confirm="Delete for good"
    onconfirm={() => api('/api/history', { method: 'DELETE' })}
    onclose={() => (isClearing = false)}
  />
{/if}
