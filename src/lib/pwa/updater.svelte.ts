import { dev } from '$app/environment';
import type { Workbox } from 'workbox-window';

/** Registers the service worker, and moves this tab to a newer app only when the user agrees. */
export class Updater {
  /** `waiting`: downloaded. `active`: a tab has let it in, so this one needs only a reload. */
  newVersion = $state<'none' | 'waiting' | 'active'>('none');
  registration = $state.raw<ServiceWorkerRegistration>();
  #workbox?: Workbox;

  async register(): Promise<void> {
    if (dev || !('serviceWorker' in navigator)) return;
    const { Workbox } = await import('workbox-window');
    const workbox = new Workbox('/service-worker.js');
    workbox.addEventListener('waiting', ({ sw }) => {
      this.newVersion = 'waiting';
      // Not `controlling`: a tab that was hard-reloaded has no controller to change.
      sw?.addEventListener('statechange', () => {
        if (sw.state === 'activated') this.newVersion = 'active';
      });
    });
    this.#workbox = workbox;
    this.registration = await workbox.register();
  }

  /** Fails when the server is away, and is tried again when it is back. */
  check(): void {
    this.registration?.update().catch(() => undefined);
  }

  apply(): void {
    if (this.newVersion === 'active') location.reload();
    else this.#workbox?.messageSkipWaiting();
  }
}
