<!-- @component The latest turns and calls over MCP that changed files, each with its Undo. -->
<script lang="ts">
  import History from '@lucide/svelte/icons/history';
  import type { TurnChanges, TurnSummary } from '#protocol/history';
  import Dialog from '$lib/ui/Dialog.svelte';
  import Rows from '$lib/ui/Rows.svelte';
  import Placeholder from '../Placeholder.svelte';
  import Turn from '../turn/Turn.svelte';
  import Fold from './Fold.svelte';
  import Loaded from './Loaded.svelte';
  import { titleOf, whoAndWhen } from './wording';

  let { onclose }: { onclose: () => void } = $props();
</script>

<Dialog title="History" size="md" {onclose}>
  <Loaded source="/api/turns">
    {#snippet children(turns: TurnSummary[])}
      <Rows>
        {#each turns as turn (turn.runId)}
          <Fold title={titleOf(turn)} detail="{whoAndWhen(turn)}{turn.isUndone ? ' · Undone' : ''}">
            <div>
              <Loaded source="/api/turns/{turn.runId}">
                {#snippet children(changes: TurnChanges)}
                  <Turn runId={turn.runId} {changes} />
                {/snippet}
              </Loaded>
            </div>
          </Fold>
        {/each}
      </Rows>
      {#if turns.length === 0}
        <Placeholder
          icon={History}
          title="No changes yet"
          detail="What the agent or an MCP client does to files is listed here, and can be undone."
        />
      {/if}
    {/snippet}
  </Loaded>
</Dialog>

<style>
  div {
    padding: 0 var(--space-3) var(--space-3);
  }
</style>
