import type { Caller, Credential } from '#protocol/access';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import type { CoreDeps } from '../../storage/core-deps';
import { DeviceKeys } from './device-keys';
import { hashOf, newSecret } from './secrets';

export type CredentialKind = 'device' | 'token';
type Listed = Omit<Credential, 'current' | 'made'>;
type Issued = { caller: Caller; secret: string };
type CredentialDeps = Pick<CoreDeps, 'database' | 'notices' | 'log'>;

const OWNER: Caller = { id: 'owner', name: 'HOLDALL_TOKEN', kind: 'owner' };
const LAST_SEEN_PRECISION_MS = 60_000;

/** The signed-in devices, the script tokens and the owner's fixed token. */
export class Credentials {
  /** Carries the id of the credential. */
  readonly revoked = new Emitter<string>();
  readonly keys: DeviceKeys;
  readonly #deps: CredentialDeps;
  readonly #ownerHash: string | undefined;

  constructor(deps: CredentialDeps, ownerToken?: string) {
    this.#deps = deps;
    this.keys = new DeviceKeys(deps);
    this.#ownerHash = ownerToken && hashOf(ownerToken);
  }

  issue(kind: CredentialKind, name: string, madeBy: string | null = null): Issued {
    const caller = { id: newId(), name, kind };
    const secret = newSecret();
    const now = Date.now();
    this.#deps.database
      .prepare(
        `INSERT INTO credentials (id, kind, name, secret_hash, created_at, last_seen_at, made_by)
         VALUES (?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(caller.id, kind, name, hashOf(secret), now, kind === 'device' ? now : null, madeBy);
    this.#deps.notices.emit({ topic: 'devices' });
    return { caller, secret };
  }

  isOwnerToken(secret: string): boolean {
    return hashOf(secret) === this.#ownerHash;
  }

  identify(secret: string): Caller | undefined {
    if (this.isOwnerToken(secret)) return OWNER;
    const row = this.#deps.database
      .prepare<[string], Caller & Pick<Listed, 'lastSeenAt'>>(
        'SELECT id, name, kind, last_seen_at AS lastSeenAt FROM credentials WHERE secret_hash = ?',
      )
      .get(hashOf(secret));
    if (!row) return undefined;
    const { lastSeenAt, ...caller } = row;
    if (Date.now() - (lastSeenAt ?? 0) > LAST_SEEN_PRECISION_MS) this.#noteSeen(caller.id);
    return caller;
  }

  list(kind: CredentialKind): Listed[] {
    return this.#deps.database
      .prepare<[string], Listed>(
        `SELECT id, name, created_at AS createdAt, last_seen_at AS lastSeenAt
         FROM credentials WHERE kind = ? ORDER BY rowid`,
      )
      .all(kind);
  }

  rename(kind: CredentialKind, id: string, name: string): void {
    const { changes } = this.#deps.database
      .prepare('UPDATE credentials SET name = ? WHERE kind = ? AND id = ?')
      .run(name, kind, id);
    if (changes === 0) throw new HoldallError('not-found', `There is no such ${kind}`);
    this.#deps.notices.emit({ topic: 'devices' });
  }

  /** What `id` made and what those made, but for `spared` and what it made. */
  madeBy(id: string, spared: string): Caller[] {
    return this.#deps.database
      .prepare<[string, string], Caller>(
        `WITH RECURSIVE line (id) AS (
           SELECT ? UNION SELECT made.id FROM credentials AS made, line
           WHERE made.made_by = line.id AND made.id != ?)
         SELECT id, name, kind FROM credentials JOIN line USING (id) ORDER BY credentials.rowid`,
      )
      .all(id, spared)
      .filter((made) => made.id !== id);
  }

  /** What it made passes to its own maker, so that signing out hides no trail. */
  revoke(kind: Caller['kind'], id: string): void {
    const { database } = this.#deps;
    database.transaction(() => {
      const gone = database
        .prepare<[string, string], { maker: string | null }>(
          'DELETE FROM credentials WHERE kind = ? AND id = ? RETURNING made_by AS maker',
        )
        .get(kind, id);
      if (!gone) throw new HoldallError('not-found', `There is no such ${kind}`);
      database.prepare('UPDATE credentials SET made_by = ? WHERE made_by = ?').run(gone.maker, id);
    })();
    this.revoked.emit(id);
    this.#deps.notices.emit({ topic: 'devices' });
  }

  #noteSeen(id: string): void {
    try {
      this.#deps.database
        .prepare('UPDATE credentials SET last_seen_at = ? WHERE id = ?')
        .run(Date.now(), id);
    } catch (error) {
      // A full disk must not lock out the owner, who has come to make room.
      this.#deps.log.warn({ err: error }, 'Could not record when a device was last seen');
    }
  }
}
