<!-- @component Steps through what is searched for, or else through tracked changes and comments. -->
<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import { getAbortSignal, type Snippet } from 'svelte';
  import { formatCount } from '#protocol/format';
  import { marksIn } from '#protocol/search/hits';
  import { parseQuery, termFinder } from '#protocol/search/query';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { literal, type Matcher, type Sought } from '../matching';
  import { firstFrom, MOST_MATCHES, type Stop } from './stops';

  type Found = Stop[] | Promise<Stop[]>;

  interface Props {
    find: (matcher: Matcher, signal: AbortSignal) => Found;
    /** The place as stops of the kind `passage`: one for each page that it is on. */
    locate: (place: Sought, signal: AbortSignal) => Found;
    place?: Sought;
    remarks?: Found;
    /** More of the file is to come, and may hold what is looked for. */
    isGrowing?: boolean;
    stops?: Stop[];
    current?: Stop;
    tools?: Snippet;
  }

  let {
    find,
    locate,
    place,
    remarks = [],
    isGrowing = false,
    stops = $bindable([]),
    current = $bindable(),
    tools,
  }: Props = $props();

  const DEEDS: Partial<Record<Stop['kind'], string>> = {
    insertion: 'Added',
    deletion: 'Deleted',
    comment: 'Comment',
  };

  let query = $derived(place?.query ?? '');
  /** Not derived from `stops`, which holds proxies of them where it is not bound. */
  let steps = $state.raw<Stop[]>([]);
  let isLost = $state(false);
  let isLooking = $state(false);
  /** A file that changes or grows must not pull the view back to this. */
  let visited: Sought | undefined;
  /** The page of the best match while the file grew. A later page may have a better one. */
  let guessed: number | undefined;
  let answered: { wanted?: Sought; query: string } | undefined;
  const isSearching = $derived(query.trim() !== '');
  const index = $derived(current ? steps.indexOf(current) : -1);
  const comments = $derived(steps.filter(({ kind }) => kind === 'comment').length);
  const tally = $derived.by(() => {
    if (index >= 0)
      return `${index + 1} of ${steps.length}${steps.length < MOST_MATCHES ? '' : '+'}`;
    if (isLooking || (isGrowing && (isSearching || isLost))) return 'Looking…';
    if (isSearching) return steps.length > 0 ? '' : 'No matches';
    if (isLost) return 'That passage was not found';
    const counts = Object.entries({ change: steps.length - comments, comment: comments });
    return counts.flatMap(([noun, count]) => (count ? formatCount(count, noun) : [])).join(', ');
  });

  $effect(() => {
    const [signal, wanted] = [getAbortSignal(), place];
    const isHit = query === wanted?.query;
    const found = !isSearching ? remarks : isHit ? findHit(signal) : find(literal(query), signal);
    const located = wanted && (isHit || !isSearching) ? locate(wanted, signal) : [];
    isLooking = isSearching || !!wanted?.text;
    const show = ([found, located]: [Stop[], Stop[]]): void => {
      if (signal.aborted) return;
      const page = located[0]?.place.page;
      const isVisited = visited === wanted && (guessed ?? page) === page;
      guessed = isGrowing ? page : undefined;
      isLooking = false;
      isLost = !!wanted?.text && located.length === 0;
      const all = isSearching ? [...found] : [...located, ...found];
      // The same question, asked again of more pages, leaves the reader at the same stop.
      const isAgain = answered?.query === query && answered.wanted === wanted;
      const here = isAgain && JSON.stringify(current);
      const kept = here ? all.findIndex((stop) => JSON.stringify(stop) === here) : -1;
      answered = { wanted, query };
      if (kept >= 0) all[kept] = current!;
      stops = all;
      steps = all.filter(({ kind }) => kind !== 'passage');
      if (kept >= 0) return;
      if (isSearching) current = firstFrom(found, located[0]) ?? located[0];
      else current = isVisited ? undefined : located[0];
      if (located.length > 0) visited = wanted;
    };
    Promise.all([found, located]).then(show, () => show([[], []]));
  });

  /** By the rules of the search that led here: the whole phrase, or else each of its words. */
  async function findHit(signal: AbortSignal): Promise<Stop[]> {
    const parsed = parseQuery(query);
    const inOrder: Matcher = (text) => termFinder(text)(parsed.phrase).sort(([a], [b]) => a - b);
    const phrases = parsed.terms.length > 1 ? await find(inOrder, signal) : [];
    return phrases.length > 0 ? phrases : find((text) => marksIn(text, parsed).marks, signal);
  }

  function step(by: 1 | -1): void {
    current = steps.at((Math.max(index, by > 0 ? -1 : 0) + by) % steps.length);
  }
</script>

<div class="bar small flex-row">
  <input
    type="search"
    aria-label="Find in this file"
    placeholder="Find"
    bind:value={query}
    onkeydown={({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1)}
  />
  <span class="muted truncate tiny" aria-live="polite">{tally}</span>
  {#if steps.length > 0}
    <IconButton size="sm" icon={ChevronUp} label="Previous" onclick={() => step(-1)} />
    <IconButton size="sm" icon={ChevronDown} label="Next" onclick={() => step(1)} />
  {/if}
  {@render tools?.()}
</div>
{#if current?.said}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <div class={['said small wraps', current.kind]} role="status" tabindex="0">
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
  }

  .said {
    max-height: 8rem;
    padding-block: 6px;
    overflow-y: auto;
    background: var(--warning-soft);
    white-space: pre-line;
  }

  /* Only a phone draws a page too small to read. */
  @media (min-width: 768px) {
    .passage {
      display: none;
    }
  }

  .insertion {
    background: var(--success-soft);
  }

  .deletion {
    background: var(--danger-soft);
  }
</style>
