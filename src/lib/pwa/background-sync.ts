import { DRAIN_TAG } from './worker-messages';

interface SyncingRegistration extends ServiceWorkerRegistration {
  sync?: { register(tag: string): Promise<void> };
}

export function hasBackgroundSync(): boolean {
  return 'serviceWorker' in navigator && 'SyncManager' in window;
}

/** Where the browser lacks or refuses it, the queue goes on when the app is next opened. */
export async function requestBackgroundDrain(): Promise<void> {
  if (!hasBackgroundSync()) return;
  const registration: SyncingRegistration = await navigator.serviceWorker.ready;
  await registration.sync?.register(DRAIN_TAG).catch(() => undefined);
}
