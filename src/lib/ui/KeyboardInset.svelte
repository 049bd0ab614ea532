<!--
@component Fits the app above an on-screen keyboard. iOS ignores `interactive-widget`: it keeps the
page's height and pans it, which pushes the header out of view.
-->
<script lang="ts">
  import { on } from 'svelte/events';

  function fit({ height, offsetTop, scale }: VisualViewport): void {
    const root = document.documentElement;
    // A pinch shrinks the visual viewport too, and must leave the layout alone.
    const isCovered = Math.abs(scale - 1) < 0.01 && height < root.clientHeight - 1;
    root.classList.toggle('above-keyboard', isCovered);
    root.style.setProperty('--visible-area', isCovered ? `${offsetTop}px 0 auto` : null);
    root.style.setProperty('--visible-height', isCovered ? `${height}px` : null);
  }

  $effect(() => {
    const viewport = window.visualViewport;
    if (!viewport) return;
    const stops = ['resize', 'scroll'].map((type) => on(viewport, type, () => fit(viewport)));
    return () => stops.forEach((stop) => stop());
  });
</script>

<style>
  /* Containment makes the body the frame of all that is fixed, and of `cqh` lengths. */
  :global(.above-keyboard body) {
    position: fixed;
    inset: var(--visible-area);
    height: var(--visible-height);
    overflow: auto;
    contain: layout;
    container-type: size;
  }
</style>
