<!-- @component Calls that came in a row. They show as they happen, and then fold into one line. -->
<script lang="ts">
  import ListChecks from '@lucide/svelte/icons/list-checks';
  import type { Call } from '../run';
  import Aside from './Aside.svelte';
  import Fold from './Fold.svelte';
  import { callsIn, type Work } from './sections';
  import { summarize } from './step-labels';
  import ToolCard from './ToolCard.svelte';

  interface Props {
    items: Work[];
    running?: Call;
    /** More calls may yet join these. */
    isLive: boolean;
    isDirect: boolean;
  }

  let { items, running, isLive, isDirect }: Props = $props();
  const calls = $derived(callsIn(items));
</script>

{#snippet list()}
  {#each items as item, index (index)}
    {#if item.kind === 'call'}
      <ToolCard call={item.call} isRunning={item.call === running} {isDirect} />
    {:else}
      <Aside label="Reasoning" text={item.text} />
    {/if}
  {/each}
{/snippet}

<div data-testid="steps">
  {#if isLive || calls.length === 1}
    {@render list()}
  {:else}
    <Fold>
      {#snippet line()}<ListChecks size={15} strokeWidth={1.75} />{summarize(calls)}{/snippet}
      <div class="list">{@render list()}</div>
    </Fold>
  {/if}
</div>

<style>
  .list {
    margin-left: 7px;
    padding-left: var(--space-3);
    border-left: 1px solid var(--border);
  }
</style>
