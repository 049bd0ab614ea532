<script lang="ts">
  import { noFling } from '$lib/ui/no-fling';
  import { NARROWEST, type DrawerWidth } from './width.svelte';

  let { width }: { width: DrawerWidth } = $props();

  const STEPS: Record<string, number> = { ArrowLeft: 32, ArrowRight: -32 };
  let isDragging = $state(false);

  function grab(event: PointerEvent & { currentTarget: HTMLElement }): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    isDragging = true;
  }

  function release(): void {
    isDragging = false;
    width.save();
  }

  function step({ key }: KeyboardEvent): void {
    if (!STEPS[key]) return;
    width.set(width.current + STEPS[key]);
    width.save();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (a focusable separator is a widget) -->
<div
  role="separator"
  tabindex="0"
  aria-label="Resize the workspace"
  aria-orientation="vertical"
  aria-valuenow={width.current}
  aria-valuemin={NARROWEST}
  aria-valuemax={width.widest}
  class={{ dragging: isDragging }}
  onpointerdown={grab}
  onpointermove={(event) => isDragging && width.set(innerWidth - event.clientX)}
  onlostpointercapture={release}
  onkeydown={step}
  {@attach noFling}
></div>

<style>
  div {
    position: absolute;
    inset: 0 auto 0 -5px;
    z-index: 2;
    width: 9px;
    border-inline: 3px solid transparent;
    outline: none;
    background-clip: content-box;
    cursor: col-resize;
    touch-action: none;
    transition: background-color var(--ease);
  }

  div:is(:hover, :focus-visible, .dragging) {
    background-color: var(--accent);
  }
</style>
