// A browser sends a cookie to every port of a host, so other web apps there get the device's. The
// app therefore also shows a key, which it keeps in its own origin's storage (S6).
import { HoldallError } from '#protocol/errors';
import type { CoreDeps } from '../../storage/core-deps';
import { hashOf } from './secrets';

/**
 * - `none`: a script's, whose secret is enough.
 * - `required`: the app's.
 * - `first`: from before there were keys. Its cookie is enough until it shows a key, which then holds.
 * - `proven`: likewise, but known to be the app. Its cookie opens nothing until it shows a key
 *   that names one of the chats, whose random ids only that device's storage can have told it.
 */
export type KeyRule = 'none' | 'required' | 'first' | 'proven';

/** `read` is for pictures, media and downloads, with which a browser sends only the cookie. */
export type Rights = 'all' | 'read' | 'none';

export function keyNeeded(): HoldallError {
  const message =
    "A browser's cookie is not enough. Update or reload the app, or use a script token";
  return new HoldallError('unauthorized', message);
}

export class DeviceKeys {
  constructor(private readonly deps: Pick<CoreDeps, 'database' | 'log'>) {}

  /** What a request with this credential and key may do. Throws for a wrong key. */
  rightsOf(id: string, key: string | undefined): Rights {
    const select = 'SELECT key_rule FROM credentials WHERE id = ?';
    const rule = this.deps.database.prepare<[string], KeyRule>(select).pluck().get(id) ?? 'none';
    if (rule === 'none') return 'all';
    if (!key) return ({ first: 'all', required: 'read', proven: 'none' } as const)[rule];
    if (rule === 'required') {
      const sql = 'SELECT 1 FROM device_keys WHERE device_id = ? AND hash = ?';
      if (!this.deps.database.prepare(sql).get(id, hashOf(key))) throw keyNeeded();
      return 'all';
    }
    if (rule === 'proven' && !this.#namesChat(key)) throw keyNeeded();
    try {
      this.deps.database.transaction(() => this.add(id, key))();
    } catch (error) {
      // A full disk must not lock out the owner, who has come to make room.
      this.deps.log.warn({ err: error }, "Could not record a device's key");
    }
    return 'all';
  }

  add(id: string, key: string): void {
    const sql = 'INSERT OR IGNORE INTO device_keys VALUES (?, ?)';
    this.deps.database.prepare(sql).run(id, hashOf(key));
    this.setRule(id, 'required');
  }

  setRule(id: string, rule: KeyRule): void {
    this.deps.database.prepare('UPDATE credentials SET key_rule = ? WHERE id = ?').run(rule, id);
  }

  /** The ids that scripts choose, such as "nightly", could be guessed. */
  #namesChat(key: string): boolean {
    const chat = this.deps.database.prepare('SELECT 1 FROM conversations WHERE id = ?');
    return key.split('.').some((id) => /^[\da-f]{24}$/.test(id) && chat.get(id));
  }
}
