<script lang="ts">
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useIntake } from './intake.svelte';

  const intake = useIntake();
</script>

{#each intake.questions.slice(0, 1) as question (question)}
  {#if 'census' in question}
    <Lazy load={() => import('./BulkyFoldersDialog.svelte')}>
      {#snippet children(BulkyFoldersDialog)}<BulkyFoldersDialog {...question} />{/snippet}
    </Lazy>
  {:else}
    <Lazy load={() => import('./UpdateFoldersDialog.svelte')}>
      {#snippet children(UpdateFoldersDialog)}<UpdateFoldersDialog {...question} />{/snippet}
    </Lazy>
  {/if}
{/each}
{#if intake.skipped}
  <Lazy load={() => import('./SkippedFilesDialog.svelte')}>
    {#snippet children(SkippedFilesDialog)}<SkippedFilesDialog />{/snippet}
  </Lazy>
{/if}
