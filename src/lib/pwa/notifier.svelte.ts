import type { OpenMessage } from './worker-messages';

const OPT_IN_KEY = 'holdall.notifications';

export type NotifierState = 'unsupported' | 'blocked' | 'off' | 'on';

/** Notifications on this device. They need the browser's permission and the user's opt-in. */
class Notifier {
  state = $state<NotifierState>(currentState());

  async setEnabled(enabled: boolean): Promise<void> {
    if (enabled && (await Notification.requestPermission()) === 'granted') {
      localStorage.setItem(OPT_IN_KEY, 'on');
    } else {
      localStorage.removeItem(OPT_IN_KEY);
    }
    this.state = currentState();
  }

  /** Goes through the service worker, the only way on Android. The tag folds several tabs into one. */
  async show(title: string, body: string, url: string): Promise<void> {
    // Read afresh: another tab may have changed it.
    if (currentState() !== 'on') return;
    const registration = await navigator.serviceWorker.ready;
    await registration.showNotification(title, {
      body,
      tag: `${url} ${body}`,
      icon: '/icons/icon-192.png',
      badge: '/icons/badge-96.png',
      data: { type: 'open', url } satisfies OpenMessage,
    });
  }
}

function currentState(): NotifierState {
  if (!('Notification' in globalThis && 'serviceWorker' in navigator)) return 'unsupported';
  if (Notification.permission === 'denied') return 'blocked';
  return Notification.permission === 'granted' && localStorage.getItem(OPT_IN_KEY) ? 'on' : 'off';
}

export const notifier = new Notifier();
