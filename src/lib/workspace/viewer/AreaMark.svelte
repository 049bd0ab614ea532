<!-- @component Lies over a picture or a page. It shows an area, and lets the user mark one. -->
<script lang="ts">
  import type { Area, Place } from '#protocol/place';
  import { noFling } from '$lib/ui/no-fling';
  import { usePointing } from './pointing.svelte';

  interface Props {
    page?: number;
    /** Where the viewer was asked to open. */
    place?: Place;
    textIn?: (area: Area) => Promise<string>;
  }

  let { page, place, textIn }: Props = $props();
  const pointing = usePointing();

  const WHOLE: Area = [0, 0, 100, 100];
  const TAP_PIXELS = 8;
  const LONGEST_SIDE = 1568;

  let layer: HTMLElement;
  let start: PointerEvent | undefined;
  let dragged = $state.raw<Area>();

  const cited = $derived(place?.page === page ? place?.area : undefined);
  const marked = $derived.by(() => {
    const { place, picture } = pointing?.pointed ?? {};
    return picture && place?.page === page ? (place?.area ?? WHOLE) : undefined;
  });
  const area = $derived(dragged ?? marked ?? cited);

  function drag(end: PointerEvent): void {
    if (!start || Math.hypot(end.x - start.x, end.y - start.y) < TAP_PIXELS) return;
    const { x, y, width, height } = layer.getBoundingClientRect();
    const span = (a: number, b: number, whole: number): [number, number] => {
      const [from, to] = [a, b].map((at) => Math.max(0, Math.min((at / whole) * 100, 100)));
      const first = Math.floor(Math.min(from!, to!));
      return [first, Math.max(Math.ceil(Math.max(from!, to!)) - first, 1)];
    };
    const [left, across] = span(start.x - x, end.x - x, width);
    const [top, down] = span(start.y - y, end.y - y, height);
    dragged = [left, top, across, down];
  }

  async function finish(): Promise<void> {
    if (!start || !pointing) return;
    const area = dragged;
    const source = layer.parentElement!.querySelector<HTMLImageElement>('canvas, img');
    start = undefined;
    const text = await textIn?.(area ?? WHOLE);
    const picture = async () => (area && source && !text ? crop(source, area) : null);
    pointing.pointed = { place: { page, area, text }, picture };
    [pointing.isMarking, dragged] = [false, undefined];
  }

  function crop(source: HTMLImageElement, [left, top, across, down]: Area): Promise<Blob> {
    const [width, height] = [source.naturalWidth, source.naturalHeight].map(
      (natural, at) => (natural || (at ? source.height : source.width)) / 100,
    ) as [number, number];
    const scale = Math.min(1, LONGEST_SIDE / Math.max(across * width, down * height));
    const [x, y] = [width * scale, height * scale];
    const canvas = new OffscreenCanvas(Math.ceil(across * x), Math.ceil(down * y));
    canvas.getContext('2d')!.drawImage(source, -left * x, -top * y, 100 * x, 100 * y);
    return canvas.convertToBlob();
  }
</script>

<div
  bind:this={layer}
  role="presentation"
  class={['layer', { marking: pointing?.isMarking }]}
  onpointerdown={(event) => layer.setPointerCapture((start = event).pointerId)}
  onpointermove={drag}
  onpointerup={finish}
  onpointercancel={() => (start = dragged = undefined)}
  {@attach pointing?.isMarking && noFling}
>
  {#if area}
    {const [left, top, width, height] = $derived(area)}
    <div
      data-testid="area"
      style="left: {left}%; top: {top}%; width: {width}%; height: {height}%"
    ></div>
  {/if}
</div>

<style>
  .layer {
    position: absolute;
    inset: 0;
    pointer-events: none;
    user-select: none;
  }

  .marking {
    cursor: crosshair;
    pointer-events: auto;
    touch-action: none;
  }

  .layer > div {
    position: absolute;
    border: 2px solid #e0a000;
    background: rgb(255 190 0 / 0.15);
  }
</style>
