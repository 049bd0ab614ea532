<!-- @component The tracked changes of a Word file, to accept or reject singly or all at once. -->
<script lang="ts">
  import { formatCount } from '#protocol/format';
  import type { Settled, TrackedChanges, TrackedDecision } from '#protocol/history';
  import { nameOf } from '#protocol/paths';
  import { api } from '$lib/session/api';
  import { Remote } from '$lib/session/remote.svelte';
  import Button from '$lib/ui/Button.svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { workspaceUrl } from '../model/server';
  import Loaded from './Loaded.svelte';
  import Paged from './Paged.svelte';
  import Redline from './Redline.svelte';

  let { path, onclose }: { path: string; onclose: () => void } = $props();

  const KINDS = { text: '', move: ' moved this', format: ' changed the formatting' };
  const url = $derived(workspaceUrl('tracked', path));
  const remote = new Remote<TrackedChanges>(() => url, 'history');
  /** The versions that this dialog's decisions replaced. */
  let earlier = $state.raw<string[]>([]);
  let isBusy = $state(false);

  async function attempt(work: () => Promise<void>): Promise<void> {
    isBusy = true;
    await work().catch(toast.error);
    await remote.refresh();
    isBusy = false;
  }

  async function decide(action: TrackedDecision['action'], changes?: number[]): Promise<void> {
    const { before } = await api<Settled>(url, {
      body: { action, changes, version: remote.value?.version },
    });
    if (before) earlier = [...earlier, before];
  }

  async function takeBack(): Promise<void> {
    await api(`/api/history/${earlier.at(-1)}/restore`, { method: 'POST' });
    earlier = earlier.slice(0, -1);
  }
</script>

{#snippet choices(changes?: number[])}
  {#each [['reject', 'Reject'], ['accept', 'Accept']] as const as [action, label] (action)}
    <Button size="sm" disabled={isBusy} onclick={() => attempt(() => decide(action, changes))}>
      {label}{changes ? '' : ' all'}
    </Button>
  {/each}
{/snippet}

<Dialog title="Tracked changes in {nameOf(path)}" size="lg" {onclose}>
  <Loaded source={remote}>
    {#snippet children({ changes }: TrackedChanges)}
      <p class="entry muted" role="status">
        {changes[0] ? formatCount(changes.length, 'tracked change') : 'No tracked changes'}
      </p>
      <Paged items={changes} size={50}>
        {#snippet children({ kind, author, start, deleted, inserted, end }, nth)}
          <div class="entry" data-testid="tracked-change">
            <Redline
              spans={[
                { text: start },
                { text: kind === 'move' ? '' : deleted, tag: 'del' },
                { text: inserted, tag: 'ins' },
                { text: end },
              ]}
            />
            <p class="cluster">
              <small class="muted fill">{author || 'Someone'}{KINDS[kind]}</small>
              {@render choices([nth])}
            </p>
          </div>
        {/snippet}
      </Paged>
    {/snippet}
  </Loaded>
  {#snippet actions()}
    {#if earlier[0]}
      <Button size="sm" variant="ghost" disabled={isBusy} onclick={() => attempt(takeBack)}>
        Undo
      </Button>
    {/if}
    {#if remote.value?.changes[0]}{@render choices()}{/if}
  {/snippet}
</Dialog>

<style>
  .entry {
    padding: var(--space-3) 20px 0;
  }

  div {
    border-top: 1px solid var(--border);
  }

  div p {
    margin-top: var(--space-2);
  }
</style>
