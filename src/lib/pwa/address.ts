import { goto } from '$app/navigation';

/** Drops a query or fragment that has been acted on, so that a reload does not act on it again. */
export function clearAddress(): Promise<void> {
  return goto(location.pathname, { replaceState: true, keepFocus: true, noScroll: true });
}
