<!-- @component What is wrong with the Office files that a turn left. -->
<script lang="ts">
  import type { Finding } from '#protocol/history';
  import { nameOf } from '#protocol/paths';
  import Callout from '$lib/ui/Callout.svelte';

  let { findings }: { findings: Finding[] } = $props();

  const list = new Intl.ListFormat('en-GB');
</script>

{#each findings as { path, fault, dropped = [], warnings = [] } (path)}
  <Callout tone={fault ? 'danger' : 'warning'} role="note" data-testid="finding">
    <p>
      <strong>{nameOf(path)}</strong>
      {#if fault}
        is damaged, and may not open. <span class="muted">The fault: {fault}.</span>
      {:else if dropped.length > 0}
        lost {list.format(dropped)}. If you did not ask for that, undo this turn.
      {:else}
        needs a look.
      {/if}
    </p>
    {#each fault ? [] : warnings as warning (warning)}<p class="warning small">{warning}</p>{/each}
  </Callout>
{/each}

<style>
  .warning {
    margin-top: var(--space-1);
  }
</style>
