<!-- @component A turn's rows, in groups if they are many, and with a box to tick while files are being chosen. -->
<script lang="ts">
  import type { SvelteSet } from 'svelte/reactivity';
  import type { FileChange } from '#protocol/history';
  import { formatCount } from '#protocol/format';
  import Button from '$lib/ui/Button.svelte';
  import Fold from '../history/Fold.svelte';
  import ChangeRow from './ChangeRow.svelte';
  import { FIRST_ROWS, groupsOf, summaryOf } from './summary';

  interface Props {
    runId: string;
    rows: FileChange[];
    unlisted: number;
    reverted: Set<string>;
    ticked?: SvelteSet<string>;
    onopen: (change: FileChange) => void;
    oncompare: () => void;
  }

  let { runId, rows: all, unlisted, reverted, ticked, onopen, oncompare }: Props = $props();

  const groups = $derived(groupsOf(all));
  let showsAll = $derived(!!ticked);
</script>

{#snippet tick(name: string, rows: FileChange[])}
  {const paths = $derived(rows.flatMap(({ path }) => (reverted.has(path) ? [] : path)))}
  {const count = $derived(paths.filter((path) => ticked?.has(path)).length)}
  {#if ticked && paths[0]}
    <label class="tick">
      <input
        type="checkbox"
        aria-label="Undo {name}"
        indeterminate={count > 0 && count < paths.length}
        bind:checked={
          () => count === paths.length,
          (on) => paths.forEach((path) => ticked?.[on ? 'add' : 'delete'](path))
        }
      />
    </label>
  {/if}
{/snippet}

{#snippet list(rows: FileChange[])}
  {#each rows as change (change.path)}
    {#snippet box()}{@render tick(change.path, [change])}{/snippet}
    <ChangeRow
      {runId}
      {change}
      isUndone={reverted.has(change.path)}
      tick={ticked && box}
      onopen={() => onopen(change)}
      {oncompare}
    />
  {/each}
{/snippet}

<ul class="plain-list">
  {#each showsAll ? groups : groups.slice(0, FIRST_ROWS) as { title, rows } (rows[0]!.path)}
    {#if title}
      {const isUndone = $derived(rows.every(({ path }) => reverted.has(path)))}
      <Fold {title} detail="{summaryOf(rows)}{isUndone ? ' · Undone' : ''}">
        {#snippet actions()}{@render tick(title, rows)}{/snippet}
        <ul class="plain-list">{@render list(rows)}</ul>
      </Fold>
    {:else}
      {@render list(rows)}
    {/if}
  {/each}
</ul>
{#if !showsAll && groups.length > FIRST_ROWS}
  <div class="foot">
    <Button size="sm" variant="ghost" onclick={() => (showsAll = true)}>
      Show {groups.length - FIRST_ROWS} more
    </Button>
  </div>
{:else if unlisted > 0}
  <p class="foot muted">And {formatCount(unlisted, 'more change')}.</p>
{/if}

<style>
  ul > :global(li),
  .foot {
    border-top: 1px solid var(--border);
  }

  .foot {
    padding: var(--space-1);
    text-align: center;
  }

  .tick {
    display: grid;
    flex: none;
    place-items: center;
    width: var(--control-sm);
    height: var(--control-sm);
  }
</style>
