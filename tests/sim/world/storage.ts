// A tab's IndexedDB is fake-indexeddb, with the ways in which a browser's fails.
import { IDBDatabase, IDBObjectStore } from 'fake-indexeddb';
import { unwrap } from 'idb';
import type { UploadGroup, UploadRecord } from '$lib/store/records';
import type { Database } from '$lib/store/schema';
import { Store } from '$lib/store/store';
import type { Tab } from './tab';

const owners = new WeakMap<object, TabStore>();

export class TabStore extends Store {
  readonly transactions = new Set<IDBTransaction>();
  refusals = 0;
  #connection?: IDBDatabase;

  constructor(readonly tab: Tab) {
    super(tab.device.name);
  }

  override use<T>(work: (database: Database) => Promise<T>) {
    const { process } = this.tab;
    const using = super.use((database) => {
      this.#connection = unwrap(database);
      owners.set(this.#connection, this);
      return process.isAlive ? work(database) : new Promise<T>(() => {});
    });
    return new Promise<T>((resolve) => {
      const settle = () => process.deliver(() => resolve(using));
      using.then(settle, settle);
    });
  }

  /** What has not committed is undone, as when the tab dies or the browser drops its connection. */
  disconnect() {
    for (const transaction of this.transactions) {
      const isOpen = Reflect.get(transaction, '_state') === 'active';
      if (isOpen && transaction.mode === 'readwrite') transaction.abort();
    }
    this.#connection?.close();
  }
}

const { transaction } = IDBDatabase.prototype;
IDBDatabase.prototype.transaction = function (...details) {
  const begun = transaction.apply(this, details);
  const isAlone = begun.mode !== 'readwrite' || begun.objectStoreNames.contains('meta');
  owners.get(this)?.tab.world.referee.require(isAlone, 'U2 two writes may be under way at once');
  const open = owners.get(this)?.transactions.add(begun);
  begun.oncomplete = begun.onabort = () => open?.delete(begun);
  return begun;
};

const { put } = IDBObjectStore.prototype;
IDBObjectStore.prototype.put = function (...details) {
  const store = owners.get(this.transaction.db);
  if (store) checkDurability(store, this, details[0]);
  const full = store?.tab.device.fullFor;
  if (full !== 'everything' && full !== this.name) return put.apply(this, details);
  const operation = () => {
    store!.refusals++;
    throw new DOMException('The quota is used up', 'QuotaExceededError');
  };
  return Reflect.get(this.transaction, '_execRequestAsync').call(this.transaction, {
    source: this,
    operation,
  });
};

/** A write that the user is then promised must not wait in the system's memory. */
function checkDurability({ tab }: TabStore, to: IDBObjectStore, value: UploadGroup) {
  if (to.transaction.durability === 'strict') return;
  const { referee } = tab.world;
  const isNewlySaved = ({ id, copy, landed }: UploadRecord) =>
    copy === 'saved' && !landed && tab.engine?.deps.ledger.rows('uploads').get(id)?.copy !== copy;
  const isPromised =
    to.name === 'uploads' ? value.rows.some(isNewlySaved) : ['chunks', 'outbox'].includes(to.name);
  referee.require(!isPromised, `U2 a promise rests on a relaxed write to ${to.name}`);
}
