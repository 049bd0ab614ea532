import { dev } from '$app/environment';
import type { Workbox } from 'workbox-window';
import { MAKE_WAY } from './worker-messages';

const ASK_AGAIN_MS = 1000;

/** Registers the service worker, and moves this tab to a newer app only when the user agrees. */
export class Updater {
  /** A newer app has been downloaded. */
  isReady = $state(false);
  registration = $state.raw<ServiceWorkerRegistration>();
  #isLetIn = $state(false);
  #workbox?: Workbox;

  async register(): Promise<void> {
    if (dev || !('serviceWorker' in navigator)) return;
    const { Workbox } = await import('workbox-window');
    const workbox = new Workbox('/service-worker.js');
    workbox.addEventListener('waiting', () => (this.isReady = true));
    this.#workbox = workbox;
    this.registration = await workbox.register();
  }

  /** Fails when the server is away, and is tried again when it is back. */
  check(): void {
    this.registration?.update().catch(() => undefined);
  }

  /** Call it from an effect: it goes on to reload once the newer app has taken over. */
  apply(): void {
    // Looked up now: a still newer app may have come since, which Workbox does not report.
    const waiting = this.registration?.waiting;
    if (this.#isLetIn || !waiting) return location.reload();
    // Not `controlling`: a tab that was hard-reloaded has no controller to change.
    waiting.addEventListener('statechange', () => {
      if (waiting.state === 'activated') this.#isLetIn = true;
    });
    this.#workbox?.messageSkipWaiting();
    void this.#retireOlder(waiting);
  }

  /**
   * Chromium asks the older worker once to stop, and a request at that moment starts it again, for
   * up to five minutes. Any navigation makes Chromium ask again, also one in a hidden frame.
   */
  async #retireOlder(waiting: ServiceWorker): Promise<void> {
    while (waiting.state === 'installed') {
      this.registration?.active?.postMessage({ type: MAKE_WAY });
      const frame = document.createElement('iframe');
      frame.hidden = true;
      frame.src = '/page-host.html';
      document.body.append(frame);
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
      frame.remove();
    }
  }
}
