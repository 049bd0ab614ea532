import type { Store } from './store';

const KEY = 'last-online';

/** By this device's clock. */
export async function readLastOnline(store: Store): Promise<number | undefined> {
  const time = await store.use((database) => database.get('meta', KEY));
  return typeof time === 'number' ? time : undefined;
}

export async function writeLastOnline(store: Store, time: number): Promise<void> {
  await store.use((database) => database.put('meta', time, KEY));
}
