<script lang="ts">
  import { formatCount } from '#protocol/format';
  import type { Place } from '#protocol/place';
  import { lettersOf } from '#protocol/sheet-rows';
  import Foot from '../Foot.svelte';
  import { indexOfPassage, type Matcher } from '../matching';
  import Finder from '../office/Finder.svelte';
  import { MOST_MATCHES, type Stop } from '../office/stops';
  import Strip from '../Strip.svelte';
  import { DELIMITERS, readTable, type Delimiter } from './csv';
  import { type GridData } from './grid';
  import Grid from './Grid.svelte';

  let { text, truncated, place }: { text: string; truncated: boolean; place?: Place } = $props();

  let delimiter = $state<Delimiter>();
  let hasHeader = $state<boolean>();
  let current = $state.raw<Stop>();
  const table = $derived(readTable(text, { truncated, delimiter, hasHeader }));
  const data: GridData = $derived.by(() => {
    const { header, rows, lines, width } = table;
    const rowAt = (index: number) => ({
      number: lines[index] ?? 0,
      cells: (rows[index] ?? []).map((text) => ({ text })),
    });
    const letters = Array.from({ length: width }, (_, column) => lettersOf(column));
    return { header, letters, width, length: rows.length, rowAt };
  });
  const size = $derived(`${formatCount(data.length, 'row')}, ${formatCount(data.width, 'column')}`);

  function find(matcher: Matcher): Stop[] {
    const stops: Stop[] = [];
    for (const [index, cells] of table.rows.entries()) {
      if (stops.length >= MOST_MATCHES) break;
      for (const [at, cell] of cells.entries()) {
        if (matcher(cell).length === 0) continue;
        stops.push({ kind: 'match', place: { row: table.lines[index], column: lettersOf(at) } });
      }
    }
    return stops;
  }

  function locate(at: Place): Stop[] {
    const { rows, lines } = table;
    const texts = (): string[] => rows.map((cells) => `${cells.join(' ')}\n`);
    const row = at.line
      ? (lines.findLast((line) => line <= at.line!) ?? lines[0])
      : (at.row ?? lines[indexOfPassage(texts(), at)]);
    return row ? [{ kind: 'passage', place: { ...at, row } }] : [];
  }
</script>

<Finder {find} {locate} {place} bind:current />
{#if table.warning}<Strip>{table.warning}</Strip>{/if}
{#if table.preamble.length > 0}<p class="muted small">{table.preamble.join('\n')}</p>{/if}
<Grid {data} wanted={current?.place} />
<Foot>
  <span>{truncated ? 'First ' : ''}{size}</span>
  <label class="choice">
    <input type="checkbox" bind:checked={() => !!table.header, (chosen) => (hasHeader = chosen)} />
    Header
  </label>
  <select
    aria-label="Separator"
    bind:value={() => table.delimiter, (chosen) => (delimiter = chosen)}
  >
    {#each Object.entries(DELIMITERS) as [value, name] (value)}
      <option {value}>{name}</option>
    {/each}
  </select>
</Foot>

<style>
  p {
    flex: none;
    max-height: 25%;
    padding: var(--space-2) var(--space-4);
    overflow-y: auto;
    border-bottom: 1px solid var(--border);
    white-space: pre-wrap;
  }

  label {
    gap: var(--space-1);
  }
</style>
