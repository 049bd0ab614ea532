<!-- @component What an undo did, what it left, and the question about what may not be the turn's. -->
<script lang="ts">
  import Undo from '@lucide/svelte/icons/undo-2';
  import { SvelteSet } from 'svelte/reactivity';
  import type { UndoRequest, UndoResult } from '#protocol/history';
  import { formatCount } from '#protocol/format';
  import Button from '$lib/ui/Button.svelte';
  import Callout from '$lib/ui/Callout.svelte';
  import { verdictOn } from './summary';

  interface Props {
    result: UndoResult;
    isBusy: boolean;
    undo: (request: UndoRequest) => void;
  }

  let { result, isBusy, undo }: Props = $props();

  const PAGE_ITEMS = 20;

  const spared = new SvelteSet<string>();
  let shown = $state(PAGE_ITEMS);
  const uncertain = $derived(result.skipped.filter(({ reason }) => reason === 'uncertain'));
  const left = $derived(result.skipped.filter(({ reason }) => reason !== 'uncertain'));
  const confirmed = $derived(uncertain.map(({ path }) => path).filter((path) => !spared.has(path)));
  const hasFailed = $derived(left.some(({ reason }) => reason === 'failed'));
  const hasMore = $derived(Math.max(left.length, uncertain.length) > shown);
</script>

{#snippet actions()}
  {#if hasMore}<Button size="sm" onclick={() => (shown *= 5)}>Show more</Button>{/if}
  {#if hasFailed}<Button size="sm" busy={isBusy} onclick={() => undo({})}>Try again</Button>{/if}
  {#if confirmed.length > 0}
    <Button size="sm" busy={isBusy} onclick={() => undo({ confirmed })}>
      Undo {formatCount(confirmed.length, 'change')} anyway
    </Button>
  {/if}
{/snippet}

<Callout
  role="status"
  data-testid="undo-report"
  icon={Undo}
  tone={result.skipped.length > 0 ? 'warning' : 'neutral'}
  actions={hasMore || hasFailed || confirmed.length > 0 ? actions : undefined}
>
  <p>{verdictOn(result)}</p>
  {#if left.length > 0}
    <p class="lead">Not undone:</p>
    <ul>
      {#each left.slice(0, shown) as { path, message } (path)}
        <li><strong>{path}</strong> <span class="muted">· {message}</span></li>
      {/each}
    </ul>
  {/if}
  {#if uncertain.length > 0}
    <p class="lead">Undo these as well?</p>
    {#each uncertain.slice(0, shown) as { path, message } (path)}
      <label>
        <input
          type="checkbox"
          bind:checked={
            () => !spared.has(path), (on) => (on ? spared.delete(path) : spared.add(path))
          }
        />
        <span>{path} <span class="muted">· {message}</span></span>
      </label>
    {/each}
  {/if}
</Callout>

<style>
  .lead {
    margin-top: var(--space-2);
  }

  ul {
    margin: 0;
    padding-left: var(--space-4);
  }

  strong {
    font-weight: 500;
  }

  label {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    min-height: var(--control-sm);
  }
</style>
