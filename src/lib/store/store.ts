import { openDB } from 'idb';
import { HoldallError, messageOf } from '#protocol/errors';
import { migrate, MIGRATIONS, type Database, type Schema } from './schema';

export const DATABASE_NAME = 'holdall';

/** This device's IndexedDB database, opened on demand and again whenever the browser drops it. */
export class Store {
  #connection?: Promise<Database>;

  constructor(private readonly name: string = DATABASE_NAME) {}

  /** `work` runs a second time if the connection turns out to be lost, as Safari's is after sleep. */
  async use<T>(work: (database: Database) => Promise<T>): Promise<T> {
    try {
      return await work(await this.#open());
    } catch (error) {
      if (!isNamed(error, 'InvalidStateError', 'UnknownError')) throw explain(error);
    }
    this.close();
    try {
      return await work(await this.#open());
    } catch (error) {
      throw explain(error);
    }
  }

  close(): void {
    this.#connection?.then(
      (database) => database.close(),
      () => undefined,
    );
    this.#connection = undefined;
  }

  #open(): Promise<Database> {
    this.#connection ??= openDB<Schema>(this.name, MIGRATIONS.length, {
      upgrade: (database, from, _, upgrade) => void migrate(database, upgrade, from),
      // Step aside for a newer app in another tab.
      blocking: () => this.close(),
      terminated: () => this.close(),
    }).catch((error: unknown) => {
      this.#connection = undefined;
      throw error;
    });
    return this.#connection;
  }
}

function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

function explain(cause: unknown): HoldallError {
  if (cause instanceof HoldallError) return cause;
  if (isNamed(cause, 'VersionError')) {
    const message = 'A newer Holdall stored the data on this device. Reload to update the app.';
    return new HoldallError('database-newer', message, { cause });
  }
  const message = isNamed(cause, 'QuotaExceededError')
    ? "This device's storage is full"
    : `The browser refused to store data: ${messageOf(cause)}`;
  return new HoldallError('storage-refused', message, { cause });
}
