const CHANNEL = 'holdall-erase';

/** Sends every tab of the app, this one too, to the page that erases what it has stored. */
export function eraseDevice(): void {
  new BroadcastChannel(CHANNEL).postMessage(undefined);
}

/** Gives the way to stop listening. */
export function followErasing(): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = () => {
    sessionStorage.setItem('holdall.erase', 'yes');
    // The user has been warned of unsent work, and a tab that stayed would store it again.
    addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true);
    location.replace('/erase.html');
  };
  return () => channel.close();
}
