<script lang="ts">
  import { formatCount } from '#protocol/format';
  import Scroller from './Scroller.svelte';
  import Strip from './Strip.svelte';
  import { DELIMITERS, isNumeric, readTable, type Delimiter } from './table';

  let { text, truncated }: { text: string; truncated: boolean } = $props();

  /** Rows are added a page at a time as the end comes near. */
  const PAGE_CELLS = 2000;
  const MOST_COLUMNS = 500;

  let delimiter = $state<Delimiter>();
  let pages = $state(1);
  const table = $derived(readTable(text, { truncated, delimiter }));
  const columns = $derived([...Array(Math.min(table.width, MOST_COLUMNS)).keys()]);
  const pageRows = $derived(Math.max(60, Math.floor(PAGE_CELLS / (columns.length + 1))));
  const rows = $derived(table.rows.slice(0, pages * pageRows));
  const numeric = $derived.by(() => {
    const sample = table.rows.slice(0, pageRows);
    return columns.map((column) => sample.every((row) => !row[column] || isNumeric(row[column])));
  });

  function onscroll({ currentTarget: box }: Event & { currentTarget: HTMLElement }): void {
    const isNearEnd = box.scrollHeight - box.scrollTop < 2 * box.clientHeight;
    if (isNearEnd && rows.length < table.rows.length) pages++;
  }
</script>

{#if table.warning}<Strip>{table.warning}</Strip>{/if}
{#if table.width > columns.length}
  <Strip>Showing the first {columns.length} of {formatCount(table.width, 'column')}.</Strip>
{/if}
<Scroller {onscroll}>
  {#if table.preamble.length > 0}<p class="preamble muted">{table.preamble.join('\n')}</p>{/if}
  <table>
    {#if table.header}
      <thead>
        <tr>
          <td class="number"></td>
          {#each columns as column (column)}
            <th scope="col" class={{ numeric: numeric[column] }}>{table.header[column]}</th>
          {/each}
        </tr>
      </thead>
    {/if}
    <tbody>
      {#each rows as row, index (index)}
        <tr>
          <th scope="row" class="number">{index + 1}</th>
          {#each columns as column (column)}
            <td class={{ numeric: numeric[column] }}><div>{row[column]}</div></td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
</Scroller>
<div class="facts muted">
  <span>
    {truncated ? 'First ' : ''}{formatCount(table.rows.length, 'row')}, {formatCount(
      table.width,
      'column',
    )}
  </span>
  <select
    aria-label="Separator"
    bind:value={() => table.delimiter, (chosen) => (delimiter = chosen)}
  >
    {#each Object.entries(DELIMITERS) as [value, name] (value)}
      <option {value}>{name}-separated</option>
    {/each}
  </select>
</div>

<style>
  .preamble {
    padding: var(--space-2) var(--space-4);
    border-bottom: 1px solid var(--border);
    font-size: var(--text-sm);
    white-space: pre-wrap;
  }

  table {
    min-width: 100%;
    border-spacing: 0;
    font-size: var(--text-sm);
    font-variant-numeric: tabular-nums;
  }

  th,
  td {
    padding: 5px var(--space-3);
    border-bottom: 1px solid var(--border);
    text-align: start;
    vertical-align: top;
    white-space: pre;
  }

  td div {
    display: inline-block;
    width: max-content;
    max-width: 24rem;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }

  thead {
    position: sticky;
    top: 0;
    background: var(--bg-subtle);
  }

  th {
    font-weight: 600;
  }

  .numeric,
  .number {
    text-align: end;
  }

  .number {
    width: 1%;
    padding-right: 0;
    color: var(--text-muted);
    font-weight: 400;
    user-select: none;
  }

  .facts {
    display: flex;
    flex: none;
    align-items: center;
    justify-content: space-between;
    padding: 0 var(--space-3) 0 var(--space-4);
    border-top: 1px solid var(--border);
    font-size: var(--text-xs);
  }

  select {
    height: var(--control-sm);
    border: 0;
    background: var(--bg);
    field-sizing: content;
  }
</style>
