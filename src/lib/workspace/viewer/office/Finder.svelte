<!-- @component Steps through what is searched for, or else through tracked changes and comments. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import { getAbortSignal, type Snippet } from 'svelte';
  import { formatCount } from '#protocol/format';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { MOST_MATCHES, patternOf, type Stop } from './stops';

  interface Props {
    find: (pattern: RegExp, signal: AbortSignal) => Stop[] | Promise<Stop[]>;
    remarks: Stop[] | Promise<Stop[]>;
    stops: Stop[];
    current?: Stop;
    tools: Snippet;
  }

  let { find, remarks, stops = $bindable(), current = $bindable(), tools }: Props = $props();

  const DEEDS = { match: '', insertion: 'Added', deletion: 'Deleted', comment: 'Comment' };

  let query = $state('');
  const isSearching = $derived(query.trim() !== '');
  const index = $derived(current ? stops.indexOf(current) : -1);
  const comments = $derived(stops.filter(({ kind }) => kind === 'comment').length);
  const tally = $derived.by(() => {
    if (index >= 0)
      return `${index + 1} of ${stops.length}${stops.length < MOST_MATCHES ? '' : '+'}`;
    if (isSearching) return stops.length > 0 ? '' : 'No matches';
    const counts = Object.entries({ change: stops.length - comments, comment: comments });
    return counts.flatMap(([noun, count]) => (count ? formatCount(count, noun) : [])).join(', ');
  });

  $effect(() => {
    const signal = getAbortSignal();
    const show = (found: Stop[]): void => {
      if (!signal.aborted) [stops, current] = [found, isSearching ? found[0] : undefined];
    };
    Promise.resolve(isSearching ? find(patternOf(query), signal) : remarks).then(show, () =>
      show([]),
    );
  });

  function step(by: 1 | -1): void {
    current = stops.at((Math.max(index, by > 0 ? -1 : 0) + by) % stops.length);
  }
</script>

<div class="bar">
  <input
    type="search"
    aria-label="Find in this file"
    placeholder="Find"
    bind:value={query}
    onkeydown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
  />
  <span class="muted truncate" aria-live="polite">{tally}</span>
  {#if stops.length > 0}
    <IconButton size="sm" icon={ChevronUp} label="Previous" onclick={() => step(-1)} />
    <IconButton size="sm" icon={ChevronDown} label="Next" onclick={() => step(1)} />
  {/if}
  {@render tools()}
</div>
{#if current?.said}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <div class={['said', current.kind]} role="status" tabindex="0">
    {#each current.said as { by, text }, nth (nth)}
      <p dir="auto"><b>{nth ? 'Reply' : DEEDS[current.kind]}{by ? ` by ${by}` : ''}</b> {text}</p>
    {/each}
  </div>
{/if}

<style>
  .bar,
  .said {
    flex: none;
    padding: 2px var(--space-2) 2px var(--space-4);
    border-bottom: 1px solid var(--border);
    font-size: var(--text-sm);
  }

  .bar {
    display: flex;
    align-items: center;
  }

  input {
    flex: 1 0 4rem;
    width: 0;
    height: var(--control-sm);
    border: 0;
    outline: none;
    background: none;
  }

  .bar:has(input:focus-visible) {
    border-color: var(--accent);
  }

  span {
    padding-inline: var(--space-1);
    font-size: var(--text-xs);
  }

  .said {
    max-height: 8rem;
    padding-block: 6px;
    overflow-y: auto;
    background: var(--warning-soft);
    white-space: pre-line;
    overflow-wrap: anywhere;
  }

  .insertion {
    background: var(--success-soft);
  }

  .deletion {
    background: var(--danger-soft);
  }
</style>
