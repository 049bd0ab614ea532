<script lang="ts">
  import type { Tokens } from 'marked';
  import { htmlOf } from '../clipboard';
  import CopyButton from '../CopyButton.svelte';
  import Inline from './Inline.svelte';
  import type { WorkspaceLinks } from './links';

  let { table, links }: { table: Tokens.Table; links?: WorkspaceLinks } = $props();

  let element: HTMLTableElement;

  /** As a spreadsheet copies them, so that one pastes them. */
  function asCells(): string {
    const textOf = ({ innerText }: HTMLElement): string =>
      /^"|[\t\n]/.test(innerText) ? `"${innerText.replaceAll('"', '""')}"` : innerText;
    return Array.from(element.rows, ({ cells }) => Array.from(cells, textOf).join('\t')).join('\n');
  }
</script>

{#snippet row(tag: 'th' | 'td', cells: Tokens.TableCell[])}
  <tr>
    {#each cells as cell, column (column)}
      <svelte:element this={tag} style:text-align={cell.align}>
        <Inline tokens={cell.tokens} {links} />
      </svelte:element>
    {/each}
  </tr>
{/snippet}

<div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a keyboard must be able to scroll it) -->
  <div class="scroller scrolls-sideways" tabindex="0">
    <table bind:this={element}>
      <thead>{@render row('th', table.header)}</thead>
      <tbody>
        {#each table.rows as cells, index (index)}{@render row('td', cells)}{/each}
      </tbody>
    </table>
  </div>
  <div class="copy" data-no-copy>
    <CopyButton text={asCells} html={() => htmlOf(element)} label="Copy table" />
  </div>
</div>

<style>
  .copy {
    display: flex;
    justify-content: flex-end;
    margin-bottom: -0.75em;
  }

  .scroller {
    border: 1px solid var(--border);
    border-radius: var(--radius-lg);
  }

  table {
    width: 100%;
    border-collapse: collapse;
    font-size: var(--text-md);
    font-variant-numeric: tabular-nums;
    overflow-wrap: normal;
  }

  th,
  td {
    padding: 7px 14px;
    text-align: start;
  }

  th {
    background: color-mix(in srgb, var(--text) 4%, transparent);
    font-weight: 600;
  }

  td {
    border-top: 1px solid var(--border);
  }
</style>
