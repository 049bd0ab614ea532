import { Emitter } from '#protocol/emitter';
import type { Database } from './sqlite';

export interface Setting<T> {
  get(): T;
  set(value: T): void;
}

/** Values that the owner sets in the app, each stored as JSON under its key. */
export class Settings {
  readonly changed = new Emitter<string>();

  constructor(private readonly database: Database) {}

  define<T>(key: string, fallback: T): Setting<T> {
    const read = this.database
      .prepare<[string], string>('SELECT value FROM settings WHERE key = ?')
      .pluck();
    const write = this.database.prepare('INSERT OR REPLACE INTO settings VALUES (?, ?)');
    return {
      get: () => {
        const stored = read.get(key);
        return stored === undefined ? fallback : (JSON.parse(stored) as T);
      },
      set: (value) => {
        write.run(key, JSON.stringify(value));
        this.changed.emit(key);
      },
    };
  }
}
