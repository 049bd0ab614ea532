<!-- @component How far the first reading of the owner's own folder is, and what its copies take. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { every, systemClock } from '#protocol/clock';
  import type { FirstIndexing } from '#protocol/files';
  import { formatBytes, formatCount } from '#protocol/format';
  import Callout from '$lib/ui/Callout.svelte';

  const REFRESH_MS = 2000;

  const { files, bytes, read, budgetBytes, refresh }: FirstIndexing & { refresh(): void } =
    $props();

  onMount(() => every(systemClock, REFRESH_MS, () => refresh()));
</script>

<Callout data-testid="first-indexing">
  {#if files === 0}
    Looking through your folder…
  {:else}
    Reading your folder for search: {read.toLocaleString('en')} of {formatCount(files, 'file')}.
    <progress value={read} max={files} aria-label="Files read"></progress>
    {#if bytes <= budgetBytes}
      The history will take about {formatBytes(bytes)} on the server, so that changes can be undone.
    {:else}
      The history would need {formatBytes(bytes)} and may take {formatBytes(budgetBytes)}, so the
      largest files get no copy. Raise its budget in Settings > Files.
    {/if}
  {/if}
</Callout>

<style>
  progress {
    display: block;
    width: 100%;
    margin: var(--space-1) 0;
    accent-color: var(--accent);
  }
</style>
