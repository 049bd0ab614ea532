import type { PushNotice } from '#protocol/push';
import { showUnread } from '../badge';
import type { OpenMessage } from '../worker-messages';

export async function showPushed(
  { kind, tag, title, body, url, unread }: PushNotice,
  registration: ServiceWorkerRegistration,
): Promise<void> {
  const closeTagged = async (): Promise<void> => {
    for (const shown of await registration.getNotifications({ tag })) shown.close();
  };
  // A notification that replaces one with its tag makes no sound, and iOS would show both.
  await closeTagged();
  // Even an answer is shown for a moment: a browser may punish a push that shows nothing.
  await registration.showNotification(title, {
    body,
    tag,
    silent: kind === 'answered' || null,
    icon: '/icons/icon-192.png',
    badge: '/icons/badge-96.png',
    data: { type: 'open', url } satisfies OpenMessage,
  });
  if (kind === 'answered') await closeTagged();
  await showUnread(unread);
}

/** Brings the app to the front, on the page that the notification is about. */
export async function openNotified(notification: Notification, clients: Clients): Promise<void> {
  notification.close();
  const message = notification.data as OpenMessage;
  const [page] = await clients.matchAll({ type: 'window' });
  if (page) {
    page.postMessage(message);
    await page.focus();
  } else {
    await clients.openWindow(message.url);
  }
}
