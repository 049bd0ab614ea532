import { on } from 'svelte/events';

export interface Point {
  clientX: number;
  clientY: number;
}

/** Zooms by two fingers, about the point between them. Returns how to stop. */
export function onPinch(
  element: HTMLElement,
  zoom: () => number,
  zoomTo: (zoom: number, point: Point) => void,
): () => void {
  let zoomPerPixel = 0;
  const pinch = (event: TouchEvent): void => {
    const [a, b] = event.touches;
    if (!a || !b) return;
    if (event.cancelable) event.preventDefault();
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
    const middle = { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 };
    if (event.type === 'touchstart') zoomPerPixel = zoom() / spread;
    else zoomTo(zoomPerPixel * spread, middle);
  };
  const stops = (['touchstart', 'touchmove'] as const).map((type) =>
    on(element, type, pinch, { passive: false }),
  );
  return () => stops.forEach((stop) => stop());
}
