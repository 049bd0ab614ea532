// On a phone, Back closes the topmost layer and not the app. Each open layer has an entry of its
// own in the history, which is all that iOS's swipe and Android's button have in common.
import { pushState } from '$app/navigation';
import { navigating, page } from '$app/state';
import { phone, touch } from './viewport';

/** How to close each, from the bottom up. */
const layers: (() => void)[] = [];
let isRewinding = false;

/** Calls `close` on Back, until the returned function is called. */
export function onBackGesture(close: () => void): (() => void) | undefined {
  if (!touch.current && !phone.current) return undefined;
  // Added after the router's listener, which has set the page's state by then. A repeat is ignored.
  addEventListener('popstate', closeLeftLayers);
  layers.push(close);
  alignSoon();
  return () => {
    layers.splice(layers.indexOf(close), 1);
    alignSoon();
  };
}

function closeLeftLayers(): void {
  if (!isRewinding) for (const close of layers.slice(page.state.layers ?? 0).reverse()) close();
  isRewinding = false;
  alignSoon();
}

/** Not at once: a layer often closes to make way for another, or for a navigation. */
function alignSoon(): void {
  setTimeout(alignHistory);
}

function alignHistory(): void {
  if (navigating.complete) return void navigating.complete.then(alignSoon, alignSoon);
  if (isRewinding) return;
  let entries = page.state.layers ?? 0;
  isRewinding = entries > layers.length;
  if (isRewinding) history.go(layers.length - entries);
  while (entries < layers.length) pushState('', { layers: ++entries });
}
