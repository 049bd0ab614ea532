<script lang="ts">
  import { formatCost, totalOf, type CostByRun } from '#protocol/cost';
  import { Remote } from '$lib/session/remote.svelte';
  import { useSettings } from '$lib/session/settings.svelte';
  import Button from '$lib/ui/Button.svelte';
  import { useChat } from '../chat.svelte';
  import type { Run } from '../run';
  import { describeTokenUse } from './token-use';

  let { runs }: { runs: Run[] } = $props();
  const settings = useSettings();
  const costs = new Remote<CostByRun>(`/api/conversations/${useChat().id}/cost`, 'cost');

  const ofTurn = $derived(totalOf(runs.map(({ id }) => costs.value?.[id])));
  const ofChat = $derived(totalOf(Object.values(costs.value ?? {})));
</script>

<p class="muted" data-testid="turn-cost">
  <!-- A chat from before costs were kept has none, which is not the same as free. -->
  {#if runs.some(({ id }) => costs.value?.[id])}
    This turn: {formatCost(ofTurn)} · This chat: {formatCost(ofChat)}<br />
  {/if}
  {describeTokenUse(runs)}
</p>
{#if ofChat.unpriced > 0}
  <Button size="sm" variant="ghost" onclick={() => settings.open('model')}>Set a price</Button>
{/if}

<style>
  p {
    margin-inline: var(--space-2);
  }
</style>
