import type { Store } from './store';

/** Names the conversation that has a message unsent, or had one when the app was last closed. */
export const AWAITED_KEY = 'awaited-conversation';

export async function readAwaited(store: Store): Promise<string | undefined> {
  const id = await store.use((database) => database.get('meta', AWAITED_KEY));
  return typeof id === 'string' ? id : undefined;
}

export async function writeAwaited(store: Store, id: string | undefined): Promise<void> {
  await store.use((database) => database.put('meta', id, AWAITED_KEY));
}
