import { touch } from '$lib/ui/viewport';

/** Safari ends the composition before the Enter that confirms it, and marks that key with 229. */
export function belongsToIme(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function hasCommandKey(event: KeyboardEvent): boolean {
  return event.ctrlKey || event.metaKey;
}

/** An on-screen keyboard has no Shift+Enter, so there Enter makes a new line. */
export function asksToSend(event: KeyboardEvent): boolean {
  if (event.key !== 'Enter' || event.shiftKey || belongsToIme(event)) return false;
  return hasCommandKey(event) || !touch.current;
}
