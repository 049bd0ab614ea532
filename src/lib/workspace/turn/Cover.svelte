<!-- @component A file's small picture, and its icon until then or if there is none. -->
<script lang="ts" module>
  import pLimit from 'p-limit';

  /** Each takes seconds to draw, and six at once would hold all of a browser's connections. */
  const inTurn = pLimit(1);
</script>

<script lang="ts">
  import { getAbortSignal, type Snippet } from 'svelte';

  let { src, children }: { src?: string; children: Snippet } = $props();

  let loaded = $state<string>();

  function loadInSight(holder: HTMLElement): (() => void) | undefined {
    const [url, signal] = [src, getAbortSignal()];
    if (!url) return;
    const load = async (): Promise<void> => {
      signal.throwIfAborted();
      await Object.assign(new Image(), { src: url }).decode();
      loaded = url;
    };
    const observer = new IntersectionObserver((changes) => {
      if (!changes.at(-1)!.isIntersecting) return;
      observer.disconnect();
      inTurn(load).catch(() => undefined);
    });
    observer.observe(holder);
    return () => observer.disconnect();
  }
</script>

<span {@attach loadInSight}>
  {#if src && src === loaded}<img {src} alt="" />{:else}{@render children()}{/if}
</span>

<style>
  span {
    display: grid;
  }

  img {
    width: 28px;
    height: 28px;
    border-radius: var(--radius-sm);
    object-fit: cover;
  }
</style>
