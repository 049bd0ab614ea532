<!-- @component ‹ 1/2 ›, which leads from a turn to the branches beside it. -->
<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { useChat } from '../chat.svelte';
  import type { Turn } from '../transcript';

  let { turn, among, noun }: { turn: Turn; among: Turn[]; noun: string } = $props();
  const chat = useChat();

  const at = $derived(among.findIndex(({ id }) => id === turn.id));
</script>

{#snippet arrow(icon: typeof ChevronLeft, label: string, to: Turn | undefined)}
  <!-- A disabled button would drop the keyboard's focus at either end. -->
  <IconButton
    size="sm"
    {icon}
    {label}
    aria-disabled={!to || undefined}
    repeats
    onclick={() => to && chat.showBranch(to)}
  />
{/snippet}

{#if among.length > 1}
  <div class="flex-row small" role="group" aria-label="Versions" data-testid="versions">
    {@render arrow(ChevronLeft, `Previous ${noun}`, among[at - 1])}
    <span class="muted" aria-live="polite">{at + 1}/{among.length}</span>
    {@render arrow(ChevronRight, `Next ${noun}`, among[at + 1])}
  </div>
{/if}

<style>
  div {
    font-variant-numeric: tabular-nums;
  }
</style>
