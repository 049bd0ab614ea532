import type { OpenMessage } from '../worker-messages';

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
