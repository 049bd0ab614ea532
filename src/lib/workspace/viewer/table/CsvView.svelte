<script lang="ts">
  import { formatCount } from '#protocol/format';
  import Foot from '../Foot.svelte';
  import Strip from '../Strip.svelte';
  import { DELIMITERS, readTable, type Delimiter } from './csv';
  import type { GridData } from './grid';
  import Grid from './Grid.svelte';

  let { text, truncated }: { text: string; truncated: boolean } = $props();

  let delimiter = $state<Delimiter>();
  let hasHeader = $state<boolean>();
  const table = $derived(readTable(text, { truncated, delimiter, hasHeader }));
  const data: GridData = $derived.by(() => {
    const { header, rows, width } = table;
    const rowAt = (index: number) => ({
      number: index + 1,
      cells: (rows[index] ?? []).map((text) => ({ text })),
    });
    return { header, width, length: rows.length, rowAt };
  });
  const size = $derived(`${formatCount(data.length, 'row')}, ${formatCount(data.width, 'column')}`);
</script>

{#if table.warning}<Strip>{table.warning}</Strip>{/if}
{#if table.preamble.length > 0}<p class="muted">{table.preamble.join('\n')}</p>{/if}
<Grid {data} />
<Foot>
  <span>{truncated ? 'First ' : ''}{size}</span>
  <label>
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
    font-size: var(--text-sm);
    white-space: pre-wrap;
  }

  label {
    display: flex;
    align-items: center;
    gap: var(--space-1);
    height: var(--control-sm);
  }
</style>
