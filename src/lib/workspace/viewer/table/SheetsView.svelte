<!-- @component A workbook, with a tab for each sheet. -->
<script lang="ts">
  import { parseMark } from '#protocol/document-marks';
  import type { Place } from '#protocol/place';
  import { HIDDEN, parseRow, parseSheets } from '#protocol/sheet-rows';
  import Button from '$lib/ui/Button.svelte';
  import Placeholder from '../../Placeholder.svelte';
  import ProseView from '../document/ProseView.svelte';
  import Foot from '../Foot.svelte';
  import type { GridData } from './grid';
  import Grid from './Grid.svelte';

  let { path, markdown, place }: { path: string; markdown: string; place?: Place } = $props();

  const sheets = $derived(parseSheets(markdown));
  const target = $derived(place?.line ? placeOfLine(place.line) : place);
  let name = $derived(target?.sheet);
  const sheet = $derived(
    sheets.find((each) => each.name.toLowerCase() === name?.toLowerCase()) ??
      sheets.find(({ note }) => !note?.startsWith('hidden')) ??
      sheets[0]!,
  );
  let showsRest = $derived(sheet.rowLines.length === 0);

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
    return { header, width: header.length, length: rowLines.length, rowAt };
  });
  const wanted = $derived.by(() => {
    if (!target?.row || name !== target.sheet) return undefined;
    const index = sheet.rowLines.findIndex((line) => parseInt(line.slice(2)) >= target.row!);
    return index < 0 ? undefined : { index };
  });

  /** A line of the Markdown, as a search hit or the agent counts them. */
  function placeOfLine(line: number): Place {
    const lines = markdown.split('\n', line);
    const mark = parseMark(lines.findLast((text) => text.startsWith('[Sheet "')) ?? '');
    const row = parseInt(lines.at(-1)?.slice(2) ?? '') || undefined;
    return { sheet: mark?.kind === 'sheet' ? mark.name : undefined, row };
  }
</script>

{#key sheet.name}
  {#if !showsRest}
    <Grid {data} {wanted} />
  {:else if sheet.rest}
    <ProseView {path} markdown={sheet.rest} />
  {:else}
    <Placeholder title="This sheet is empty" />
  {/if}
{/key}
<Foot>
  <div role="tablist" aria-label="Sheets">
    {#each sheets as each, index (index)}
      <button
        type="button"
        role="tab"
        aria-selected={each === sheet}
        onclick={() => (name = each.name)}
      >
        {each.name}{each.note?.startsWith('hidden') ? HIDDEN : ''}
      </button>
    {/each}
  </div>
  {#if sheet.rest && data.length > 0}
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
    font-size: var(--text-sm);
  }

  button[aria-selected='true'] {
    box-shadow: inset 0 2px var(--accent);
    color: var(--text);
    font-weight: 500;
  }
</style>
