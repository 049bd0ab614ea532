<!-- @component A workbook's cells, with edits before results, and then passages or slides. -->
<script lang="ts">
  import { groupBy } from '#protocol/group-by';
  import type { CellChange, FileDiff } from '#protocol/history';
  import { officeKindOf } from '#protocol/office-files';
  import { pictureUrl } from '#protocol/pictures';
  import Paged from './Paged.svelte';
  import Pictures from './Pictures.svelte';
  import { redline } from './redline';
  import Redline from './Redline.svelte';

  let { path, diff }: { path: string; diff: FileDiff & { kind: 'document' } } = $props();

  const SECTIONS: Record<string, string> = {
    result: 'results that followed',
    moved: 'rows that moved',
  };

  const { cells, passages, versions } = $derived(diff);
  const sections = $derived(
    groupBy(cells, ({ sheet, change }) => `${sheet} · ${SECTIONS[change] ?? 'edits'}`),
  );

  function nameOf({ cell, change, from }: CellChange): string {
    const [first = '', isLine] = cell?.split(':') ?? [];
    if (from) return `Row ${from} → ${first}`;
    const name = !cell ? 'Sheet' : !isLine ? cell : `${first < 'A' ? 'Row' : 'Column'} ${first}`;
    return change === 'added' || change === 'removed' ? `${name} ${change}` : name;
  }

  function slideUrl(id?: string, slide?: number): string | undefined {
    return id && slide ? `${pictureUrl(path, { id })}&page=${slide}` : undefined;
  }
</script>

{#each sections as [heading, changes] (heading)}
  <p class="place tiny muted">{heading}</p>
  <Paged items={changes} size={20}>
    {#snippet children(change)}
      <p class="cell" data-testid="cell-change">
        <strong>{nameOf(change)}</strong>
        <Redline
          spans={[
            { text: change.before, tag: 'del' },
            { text: change.after, tag: change.from ? undefined : 'ins' },
          ]}
        />
      </p>
    {/snippet}
  </Paged>
{/each}
<Paged items={passages} size={20}>
  {#snippet children({ place, before, after, slides }, nth)}
    {#if place && place !== passages[nth - 1]?.place}
      <p class="place truncate tiny muted">{place}</p>
    {/if}
    {#if slides && officeKindOf(path)}
      <Pictures
        name={place ?? path}
        before={slideUrl(versions?.before, slides.before)}
        after={slideUrl(versions?.after, slides.after)}
      />
    {/if}
    <p data-testid="passage-change"><Redline spans={redline(before, after, true)} /></p>
  {/snippet}
</Paged>

<style>
  p {
    padding: 6px var(--space-3);
  }

  .place {
    background: var(--bg-subtle);

    &::first-letter {
      text-transform: uppercase;
    }
  }

  .cell {
    display: grid;
    grid-template-columns: minmax(3.5em, max-content) 1fr;
    gap: var(--space-2);
    font-variant-numeric: tabular-nums;
  }
</style>
