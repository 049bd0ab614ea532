<!-- @component A workbook, with a tab for each sheet. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { parseMark } from '#protocol/document-marks';
  import type { Place } from '#protocol/place';
  import { HIDDEN, parseRow, parseSheets, remarkOf, UNCALCULATED } from '#protocol/sheet-rows';
  import Button from '$lib/ui/Button.svelte';
  import Placeholder from '../../Placeholder.svelte';
  import ProseView from '../document/ProseView.svelte';
  import Foot from '../Foot.svelte';
  import { indexOfPassage } from '../matching';
  import DrawnSheet from '../office/DrawnSheet.svelte';
  import Finder from '../office/Finder.svelte';
  import type { Source } from '../office/renderer';
  import type { Stop } from '../office/stops';
  import Strip from '../Strip.svelte';
  import { cellsMatching, cellsWithNotes } from './cell-stops';
  import type { GridData } from './grid';
  import Grid from './Grid.svelte';

  interface Props {
    path: string;
    id?: string;
    markdown: string;
    /** Without it, every sheet is shown as its cells' text. */
    source?: Source;
    place?: Place;
    tools: Snippet;
  }

  let { path, id, markdown, source, place, tools }: Props = $props();

  /** The renderer holds a whole sheet, and refuses one not much larger. The grid has no such limit. */
  const MOST_DRAWN = { rows: 50_000, cells: 200_000 };

  let current = $state.raw<Stop>();
  const sheets = $derived(parseSheets(markdown));
  const target = $derived(current?.place);
  let name = $state<string>();
  $effect.pre(() => void (target?.sheet && (name = target.sheet)));
  const sheet = $derived(
    sheets.find((each) => each.name.toLowerCase() === name?.toLowerCase()) ??
      sheets.find(({ note }) => !note?.startsWith('hidden')) ??
      sheets[0]!,
  );
  let showsRest = $derived(sheet.rowLines.length === 0);
  /** Sheets that could not be drawn from that source. */
  let failed = $state.raw<{ name: string; source?: Source }[]>([]);
  const isLong = $derived(
    sheet.rowLines.length > Math.min(MOST_DRAWN.rows, MOST_DRAWN.cells / sheet.columns.length),
  );
  const isDrawn = $derived(
    !isLong && !failed.some((one) => one.name === sheet.name && one.source === source),
  );
  const lacksResults = $derived(sheet.rowLines.join().includes(remarkOf(UNCALCULATED)));
  const wantedHere = $derived(name === target?.sheet ? target : undefined);

  const data: GridData = $derived.by(() => {
    const { columns, rowLines } = sheet;
    const header = columns.map(({ letters, isHidden }) => letters + (isHidden ? HIDDEN : ''));
    const rowAt = (index: number) => {
      const row = parseRow(rowLines[index] ?? '');
      const cells = row.cells.map(({ text, remarks }) => ({
        text,
        remarks: remarks.map(({ kind, text }) => `${kind}: ${text}`),
      }));
      return { ...row, cells };
    };
    const letters = columns.map((column) => column.letters);
    return {
      header,
      letters,
      sheet: sheet.name,
      width: header.length,
      length: rowLines.length,
      rowAt,
    };
  });

  function locate(at: Place): Stop[] {
    const line = at.line ?? (!at.row && indexOfPassage(markdown.split(/(?<=\n)/), at) + 1);
    const found = line ? placeOfLine(line) : at;
    return found.row || found.sheet ? [{ kind: 'passage', place: found }] : [];
  }

  /** A line of the Markdown, as a search hit or the agent counts them. */
  function placeOfLine(line: number): Place {
    const lines = markdown.split('\n', line);
    const mark = parseMark(lines.findLast((text) => text.startsWith('[Sheet "')) ?? '');
    const row = parseInt(lines.at(-1)?.slice(2) ?? '') || undefined;
    return { sheet: mark?.kind === 'sheet' ? mark.name : undefined, row };
  }
</script>

<Finder
  find={(matcher) => cellsMatching(sheets, matcher)}
  remarks={cellsWithNotes(sheets)}
  {locate}
  {place}
  bind:current
  {tools}
/>
{#if source && isDrawn}
  {#if lacksResults}
    <Strip>Some formulas could not be calculated, and look empty. Show as text has them.</Strip>
  {/if}
  <DrawnSheet
    {source}
    name={sheet.name}
    wanted={wantedHere}
    onfail={() => (failed = [...failed, { name: sheet.name, source }])}
  />
{:else}
  {#if source}
    <Strip>
      This sheet {isLong ? 'is too long to draw' : 'could not be drawn here'}, so this is its text.
    </Strip>
  {/if}
  {#key sheet.name}
    {#if !showsRest}
      <Grid {data} wanted={wantedHere} />
    {:else if sheet.rest}
      <ProseView {path} {id} markdown={sheet.rest} />
    {:else}
      <Placeholder title="This sheet is empty" />
    {/if}
  {/key}
{/if}
<Foot>
  <div role="tablist" aria-label="Sheets">
    {#each sheets as each, index (index)}
      <button
        class="small"
        type="button"
        role="tab"
        aria-selected={each === sheet}
        onclick={() => (name = each.name)}
      >
        {each.name}{each.note?.startsWith('hidden') ? HIDDEN : ''}
      </button>
    {/each}
  </div>
  {#if sheet.rest && data.length > 0 && !(source && isDrawn)}
    <Button
      size="sm"
      variant="ghost"
      aria-pressed={showsRest}
      title="Charts, pictures and text outside the cells"
      onclick={() => (showsRest = !showsRest)}
    >
      Extras
    </Button>
  {/if}
  <span>{sheet.note?.replace('hidden, ', '')}</span>
</Foot>

<style>
  div {
    display: flex;
    flex: 1 1 0;
    margin-inline-start: calc(-1 * var(--space-4));
    overflow-x: auto;
    scrollbar-width: thin;
  }

  button {
    flex: none;
    height: var(--control);
    padding-inline: var(--space-3);
    outline-offset: -2px;
  }

  button[aria-selected='true'] {
    box-shadow: inset 0 2px var(--accent);
    color: var(--text);
    font-weight: 500;
  }
</style>
