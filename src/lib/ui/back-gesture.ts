import { touch } from './viewport';

declare const CloseWatcher: (new () => EventTarget & { destroy(): void }) | undefined;

/** Lets Android's Back close the topmost layer, where it would otherwise leave the app. */
export function onBackGesture(close: () => void): (() => void) | undefined {
  // Elsewhere a watcher hears only Escape, which a layer handles itself.
  if (!touch.current || typeof CloseWatcher === 'undefined') return undefined;
  const watcher = new CloseWatcher();
  watcher.addEventListener('close', close);
  return () => watcher.destroy();
}
