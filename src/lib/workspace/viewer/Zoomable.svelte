<!--
  @component A scroller whose content sizes itself by `--zoom`. The point under the fingers or the
  pointer stays put, measured against the nearest element that has `data-zoomed`.
-->
<script lang="ts">
  import Minus from '@lucide/svelte/icons/minus';
  import Plus from '@lucide/svelte/icons/plus';
  import SquareDashed from '@lucide/svelte/icons/square-dashed-mouse-pointer';
  import { flushSync, type Snippet } from 'svelte';
  import { on } from 'svelte/events';
  import Button from '$lib/ui/Button.svelte';
  import IconButton from '$lib/ui/IconButton.svelte';
  import Foot from './Foot.svelte';
  import { onPinch, type Point } from './pinch';
  import { usePointing } from './pointing.svelte';
  import Scroller from './Scroller.svelte';

  let { children, facts }: { children: Snippet; facts?: Snippet } = $props();
  const pointing = usePointing();

  const MOST = 8;
  const STEP = 1.5;

  let zoom = $state(1);
  let box: HTMLElement;

  function zoomTo(wanted: number, point?: Point): void {
    const view = box.getBoundingClientRect();
    const x = point?.clientX ?? view.x + view.width / 2;
    const y = point?.clientY ?? view.y + view.height / 2;
    const parts = [...box.querySelectorAll('[data-zoomed]')];
    const part = parts.find((each) => each.getBoundingClientRect().bottom >= y) ?? parts.at(-1);
    const before = part?.getBoundingClientRect();
    flushSync(() => (zoom = Math.min(Math.max(wanted, 1), MOST)));
    if (!part || !before?.width) return;
    const after = part.getBoundingClientRect();
    const growth = after.width / before.width;
    box.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  function listen(element: HTMLElement): () => void {
    box = element;
    // A pinch on a trackpad arrives as the wheel with Ctrl.
    const wheel = (event: WheelEvent): void => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomTo(zoom * Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), event);
    };
    const stops = [
      onPinch(element, () => zoom, zoomTo),
      on(element, 'wheel', wheel, { passive: false }),
      on(element, 'dblclick', (event) => {
        if (!getSelection()?.toString().trim()) zoomTo(zoom > 1 ? 1 : STEP ** 2, event);
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }
</script>

<div class="zoomable pane" style:--zoom={zoom}>
  <Scroller {@attach listen}>{@render children()}</Scroller>
</div>
<Foot>
  <span class="truncate">
    {#if pointing?.isMarking}Drag, or tap for all{:else}{@render facts?.()}{/if}
  </span>
  {#if pointing}
    <IconButton
      size="sm"
      icon={SquareDashed}
      label="Mark a part to ask about"
      aria-pressed={pointing.isMarking}
      onclick={() => (pointing.isMarking = !pointing.isMarking)}
    />
  {/if}
  <IconButton size="sm" icon={Minus} label="Zoom out" onclick={() => zoomTo(zoom / STEP)} />
  <Button size="sm" variant="ghost" title="Fit" onclick={() => zoomTo(1)}>
    {zoom === 1 ? 'Fit' : `${zoom.toFixed(1)}×`}
  </Button>
  <IconButton size="sm" icon={Plus} label="Zoom in" onclick={() => zoomTo(zoom * STEP)} />
</Foot>

<style>
  .zoomable {
    container-type: size;
    background: var(--bg-subtle);
  }

  /* It gives way, or the last button would drop to a line of its own on a phone. */
  span {
    flex: 1 1 0;
  }

  .zoomable > :global(*) {
    touch-action: pan-x pan-y;
  }
</style>
