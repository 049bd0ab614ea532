<script lang="ts">
  import Play from '@lucide/svelte/icons/play';
  import { afterNavigate } from '$app/navigation';
  import { formatCost, formatDollars, ROUTINE_DOLLARS_A_MONTH } from '#protocol/cost';
  import { formatCount, formatTime } from '#protocol/format';
  import { type Routine } from '#protocol/routines';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import { useRoutines } from '$lib/session/routines.svelte';
  import { conversationUrl } from '$lib/session/urls';
  import Answer from '$lib/settings/parts/Answer.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import ConfirmDialog from '$lib/ui/ConfirmDialog.svelte';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';

  let { id, onedit }: { id: string; onedit: () => void } = $props();
  const routines = useRoutines();
  const url = $derived(`/api/routines/${id}`);
  const remote = new Remote<Routine>(() => url, 'routines');
  let isDeleting = $state(false);

  function detailOf({ chat, outcome, problem, late, files }: Routine['runs'][0]): string {
    let state = outcome === 'stopped' ? 'Stopped' : chat?.quiet ? 'Nothing to report' : 'Done';
    if (!outcome || chat?.activity === 'running') state = 'Running';
    if (chat?.activity === 'asking') state = 'Waits for your answer';
    const count = files.length > 0 && formatCount(files.length, 'file');
    return [count, late && 'Late', problem ?? state].filter(Boolean).join(' · ');
  }

  afterNavigate(() => (routines.isOpen = false));
</script>

<Answer of={remote}>
  {#snippet children(routine)}
    {const { name, prompt, summary, when, paused, problem, next, waitingFiles, runs } =
      $derived(routine)}
    {const limit = $derived(formatDollars(routine.monthlyLimit ?? ROUTINE_DOLLARS_A_MONTH))}
    <div>
      <h3>{name}</h3>
      <p class="muted">
        {summary}{'cron' in when ? `, ${when.timeZone} time` : ''}.
        {#if paused}Paused.{/if}
        {#if waitingFiles > 0}{formatCount(waitingFiles, 'file')} waiting.{/if}
        This month: {formatCost(routine.cost)}, with a limit of {limit}.
      </p>
    </div>
    <p class="prompt">{prompt}</p>
    {#if problem}<Callout tone="danger">{problem}</Callout>{/if}
    <div class="cluster">
      <Button icon={Play} onclick={() => api(`${url}/run`, { method: 'POST' })}>Run now</Button>
      <Button onclick={() => api(url, { method: 'PUT', body: { ...routine, paused: !paused } })}>
        {paused ? 'Resume' : 'Pause'}
      </Button>
      <Button onclick={onedit}>Edit</Button>
      <Button onclick={() => (isDeleting = true)}>Delete</Button>
    </div>
    {#if next.length > 0}
      <div>
        <h4>Next runs</h4>
        {#each next as at (at)}<p class="muted">{formatTime(at)}</p>{/each}
      </div>
    {/if}
    <h4>{runs.length > 0 ? 'Past runs' : 'It has not run yet'}</h4>
    <Rows>
      {#each runs as run (run.conversationId)}
        <Row
          title={formatTime(run.at)}
          detail={detailOf(run)}
          tone={run.problem ? 'danger' : 'neutral'}
        >
          {#if run.chat}<Button size="sm" href={conversationUrl(run.conversationId)}>
              Open chat
            </Button>{/if}
        </Row>
      {/each}
    </Rows>
    {#if isDeleting}
      <ConfirmDialog
        title="Delete “{name}”?"
        description="It will not run again. Its files, and its chats in the sidebar, stay."
        confirm="Delete"
        onconfirm={() => api(url, { method: 'DELETE' })}
        onclose={() => (isDeleting = false)}
      />
    {/if}
  {/snippet}
</Answer>

<style>
  h3 {
    font-size: var(--text-lg);
  }

  .prompt {
    padding: var(--space-3);
    border-radius: var(--radius-lg);
    background: var(--bg-subtle);
    white-space: pre-wrap;
  }
</style>
