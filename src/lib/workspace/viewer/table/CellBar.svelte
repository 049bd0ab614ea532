<!-- @component The picked cell in full, or the picked range, under its table. -->
<script lang="ts">
  import SquareDashed from '@lucide/svelte/icons/square-dashed-mouse-pointer';
  import X from '@lucide/svelte/icons/x';
  import { cellsOf, type Place } from '#protocol/place';
  import Button from '$lib/ui/Button.svelte';
  import CopyButton from '$lib/ui/CopyButton.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import { usePointing } from '../pointing.svelte';

  interface Props {
    place: Place;
    remarks?: string[];
    /** The next cell that is picked ends a range. A finger has no Shift key, and its drag scrolls. */
    isExtending: boolean;
    onclose: () => void;
  }

  let { place, remarks = [], isExtending = $bindable(), onclose }: Props = $props();
  const pointing = usePointing();

  const isRange = $derived(cellsOf(place).includes(':'));
</script>

<div class="small">
  <p class="wraps" role="status" dir="auto">
    {isExtending ? 'Tap the last cell' : isRange ? cellsOf(place) : place.text}
    {#each remarks as remark, index (index)}<span class="muted">{remark}</span>{/each}
  </p>
  {#if !isRange}<CopyButton text={() => place.text ?? ''} label="Copy cell" />{/if}
  {#if pointing}
    <IconButton
      size="sm"
      icon={SquareDashed}
      label="Select more cells"
      aria-pressed={isExtending}
      onclick={() => (isExtending = !isExtending)}
    />
    <Button size="sm" onclick={() => pointing.ask({ place })}>Ask</Button>
  {/if}
  <IconButton size="sm" icon={X} label="Close cell" onclick={onclose} />
</div>

<style>
  div {
    display: flex;
    flex: none;
    align-items: start;
    padding: 2px var(--space-2) 2px var(--space-4);
    border-top: 1px solid var(--border);
  }

  p {
    flex: 1;
    align-self: center;
    max-height: 9rem;
    overflow-y: auto;
    white-space: pre-wrap;
  }

  p span {
    display: block;
  }
</style>
