// What the page and the service worker agree on. After an update they may be of different versions.

/** The Background Sync tag under which unsent work is drained. */
export const DRAIN_TAG = 'drain-queue';

/** The message that workbox-window sends once the user accepts an update. */
export const SKIP_WAITING = 'SKIP_WAITING';

/** Tells the outgoing worker to stop draining. The browser replaces it only once it has no work. */
export const MAKE_WAY = 'MAKE_WAY';

/** Asks an open page to go to `url` by itself, as a reload would interrupt its uploads. */
export interface OpenMessage {
  type: 'open';
  url: string;
}
