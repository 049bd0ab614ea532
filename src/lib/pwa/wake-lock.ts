import type { Unsubscribe } from '#protocol/emitter';

/** An upload that ends sooner than this is over before any screen dims. */
const LONG_UPLOAD_MS = 3000;

/** Keeps the screen on, as a phone that sleeps suspends the page and its uploads. */
export function keepAwake(): Unsubscribe {
  let lock: Promise<WakeLockSentinel | undefined> | undefined;
  const timer = setTimeout(() => {
    // Missing on plain HTTP, and refused on a low battery. The upload resumes either way.
    lock = navigator.wakeLock?.request('screen').catch(() => undefined);
  }, LONG_UPLOAD_MS);
  return () => {
    clearTimeout(timer);
    void lock?.then((held) => held?.release());
  };
}
