<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Place } from '#protocol/place';
  import AreaMark from './AreaMark.svelte';
  import Zoomable from './Zoomable.svelte';

  interface Props {
    src: string;
    name: string;
    /** Where the file has several. */
    page?: number;
    place?: Place;
    facts?: Snippet;
    onerror: () => void;
  }

  let { src, name, page, place, facts, onerror }: Props = $props();
  let width = $state(0);
  let height = $state(0);
</script>

<Zoomable {facts}>
  <div>
    <figure>
      <img
        {src}
        alt={name}
        data-zoomed
        style:--width="{width}px"
        style:--ratio={width / (height || 1)}
        bind:naturalWidth={width}
        bind:naturalHeight={height}
        {onerror}
      /><AreaMark {page} {place} />
    </figure>
  </div>
</Zoomable>

<style>
  div {
    display: grid;
    place-items: center;
    width: max-content;
    min-width: 100%;
    min-height: 100%;
    padding: var(--space-4);
  }

  figure {
    position: relative;
    display: flex;
  }

  /* Light in both themes: a transparent chart is usually drawn in black. */
  img {
    --edge: 2 * var(--space-4);
    --fit: min(var(--width), 100cqw - var(--edge), (100cqh - var(--edge)) * var(--ratio));
    width: calc(var(--fit) * var(--zoom));
    max-width: none;
    background: repeating-conic-gradient(#fff 0 25%, #f0f0f0 0 50%) 0 0 / 16px 16px;
    box-shadow: var(--shadow-sm);
  }
</style>
