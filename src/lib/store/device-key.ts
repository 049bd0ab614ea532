// What the app shows besides its cookie, which other web apps on the same host get too (S6).
import { newId } from '#protocol/schema';
import { Store } from './store';
import { transact } from './transaction';

const KEY = 'device-key';
const MOST_CHATS = 12;

let known: Promise<string | undefined> | undefined;

/** The same in every tab and worker, and stored before it is used. None where nothing can be stored. */
export function deviceKey(): Promise<string | undefined> {
  return (known ??= readOrMake().catch(() => (known = undefined)));
}

async function readOrMake(): Promise<string> {
  const store = new Store();
  try {
    const stored = await store.use((database) => database.get('meta', KEY));
    return typeof stored === 'string' ? stored : await make(store);
  } finally {
    store.close();
  }
}

/** A device that was paired before there were keys proves itself by the chats that it has stored. */
function make(store: Store): Promise<string> {
  return transact(
    store,
    ['meta'],
    async (transaction) => {
      const meta = transaction.objectStore('meta');
      const stored = await meta.get(KEY);
      if (typeof stored === 'string') return stored;
      const server = (await meta.get('server')) as { conversations?: { id: string }[] } | undefined;
      const chats = (server?.conversations ?? []).map(({ id }) => id);
      const proof = chats.filter((id) => id.length === 24).slice(0, MOST_CHATS);
      const key = [newId() + newId(), ...proof].join('.');
      await meta.put(key, KEY);
      return key;
    },
    'strict',
  );
}
