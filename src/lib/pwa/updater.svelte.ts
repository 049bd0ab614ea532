import { dev } from '$app/environment';
import type { Workbox } from 'workbox-window';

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
  }
}
