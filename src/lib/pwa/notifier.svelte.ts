import { HoldallError } from '#protocol/errors';
import { api } from '$lib/session/api';

const CHOICE_KEY = 'holdall.notifications';
const SUBSCRIPTIONS_URL = '/api/push/subscriptions';

/** `hidden`: on, without the chat's title and text. */
export type NotifierChoice = 'on' | 'hidden' | 'off';
export type NotifierState = NotifierChoice | 'blocked' | 'unsupported';

/** Web Push on this device. It needs the browser's permission and the user's choice. */
class Notifier {
  state = $state<NotifierState>(currentState());
  readonly isOn: boolean = $derived(this.state === 'on' || this.state === 'hidden');
  /** False once the user has chosen, even where push is not to be had. */
  mayOffer = $state(!localStorage.getItem(CHOICE_KEY));

  /** Call it from a tap: browsers ask for permission only then. */
  async choose(choice: NotifierChoice): Promise<void> {
    if (choice === 'off') {
      if (this.isOn) await unsubscribe();
    } else if ((await Notification.requestPermission()) === 'granted') await subscribe(choice);
    else choice = 'off';
    localStorage.setItem(CHOICE_KEY, choice);
    this.state = currentState();
    this.mayOffer = false;
  }

  /** A browser may replace its subscription, and signing in again makes a new device. */
  async renew(): Promise<void> {
    const state = currentState();
    if (state === 'on' || state === 'hidden') await subscribe(state);
  }

  /** Takes away the notifications whose news has been dealt with, on any device. */
  async closeStale(isStale: (tag: string) => boolean): Promise<void> {
    const registration = await navigator.serviceWorker.ready;
    for (const shown of await registration.getNotifications()) {
      if (isStale(shown.tag)) shown.close();
    }
  }
}

async function subscribe(choice: NotifierChoice): Promise<void> {
  const { key } = await api<{ key: string }>('/api/push/key');
  const { pushManager } = await navigator.serviceWorker.ready;
  const options = { userVisibleOnly: true, applicationServerKey: key };
  const subscription = await pushManager
    .subscribe(options)
    .catch(async (error: DOMException) => {
      // It holds a subscription for another key, as after the server's data was replaced.
      if (error.name !== 'InvalidStateError') throw error;
      await (await pushManager.getSubscription())?.unsubscribe();
      return pushManager.subscribe(options);
    })
    .catch((cause: unknown) => {
      const message = 'This browser could not reach its push service. Check that it has one on';
      throw new HoldallError('unreachable', message, { cause });
    });
  await api(SUBSCRIPTIONS_URL, {
    body: { ...subscription.toJSON(), hideText: choice === 'hidden' },
  });
}

async function unsubscribe(): Promise<void> {
  await api(SUBSCRIPTIONS_URL, { method: 'DELETE' });
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
}

function currentState(): NotifierState {
  if (!('Notification' in globalThis && 'PushManager' in globalThis)) return 'unsupported';
  if (Notification.permission === 'denied') return 'blocked';
  const choice = localStorage.getItem(CHOICE_KEY) as NotifierChoice | null;
  return Notification.permission === 'granted' && choice ? choice : 'off';
}

export const notifier = new Notifier();
