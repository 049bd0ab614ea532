import { build, files, version } from '$service-worker';
import { DRAIN_TAG, MAKE_WAY, SKIP_WAITING } from '$lib/pwa/worker-messages';
import { openNotified, showPushed } from '$lib/pwa/worker/notifications';
import { Precache } from '$lib/pwa/worker/precache';
import { receiveShare } from '$lib/pwa/worker/share-intake';
import { drainQueue, storeShare } from '$lib/sync/background';

declare const self: ServiceWorkerGlobalScope;

declare global {
  interface ServiceWorkerGlobalScopeEventMap {
    sync: ExtendableEvent & { tag: string };
  }
}

const precache = new Precache({ build, files, version });

self.addEventListener('install', (event) => event.waitUntil(precache.install(event)));

self.addEventListener('activate', (event) => {
  event.waitUntil(Promise.all([precache.removeOlderVersions(event), self.clients.claim()]));
});

self.addEventListener('fetch', (event) => {
  const { request } = event;
  const isShare = request.method === 'POST' && request.url === `${location.origin}/share`;
  const response = isShare
    ? receiveShare(request, storeShare).then((url) => Response.redirect(url, 303))
    : precache.respond(event);
  if (response) event.respondWith(response);
});

let makeWay: () => void;
const madeWay = new Promise<void>((resolve) => (makeWay = resolve));

self.addEventListener('message', (event) => {
  if (event.data?.type === SKIP_WAITING) event.waitUntil(self.skipWaiting());
  if (event.data?.type === MAKE_WAY) makeWay();
});

self.addEventListener('sync', (event) => {
  if (event.tag === DRAIN_TAG) event.waitUntil(Promise.race([drainQueue(), madeWay]));
});

self.addEventListener('push', (event) => {
  if (event.data) event.waitUntil(showPushed(event.data.json(), self.registration));
});

self.addEventListener('notificationclick', (event) => {
  event.waitUntil(openNotified(event.notification, self.clients));
});
