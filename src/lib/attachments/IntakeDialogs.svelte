<script lang="ts">
  import Lazy from '$lib/ui/Lazy.svelte';
  import { useIntake } from './intake.svelte';

  const intake = useIntake();
</script>

{#each intake.questions.slice(0, 1) as question (question)}
  {#if 'census' in question}
    <Lazy load={() => import('./BulkyFoldersDialog.svelte')} {...question} />
  {:else}
    <Lazy load={() => import('./UpdateFoldersDialog.svelte')} {...question} />
  {/if}
{/each}
{#if intake.skipped}
  <Lazy load={() => import('./SkippedFilesDialog.svelte')} />
{/if}
