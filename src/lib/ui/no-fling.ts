import { on } from 'svelte/events';

/**
 * For what a finger drags. In spite of `touch-action: none`, Chromium ends a quick drag in a fling
 * that moves nothing, and drops the next tap as one that only stopped the fling.
 */
export function noFling(element: HTMLElement): () => void {
  return on(element, 'touchstart', (event) => event.preventDefault(), { passive: false });
}
