import type { Caller, Credential } from '#protocol/access';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import type { CoreDeps } from '../../storage/core-deps';
import { hashOf, newSecret } from './secrets';

export type CredentialKind = 'device' | 'token';
type Listed = Omit<Credential, 'current'>;
type CredentialDeps = Pick<CoreDeps, 'database' | 'notices' | 'log'>;

const OWNER: Caller = { id: 'owner', name: 'HOLDALL_TOKEN', kind: 'owner' };
const LAST_SEEN_PRECISION_MS = 60_000;

/** The signed-in devices, the script tokens and the owner's fixed token. */
export class Credentials {
  /** Carries the id of the credential. */
  readonly revoked = new Emitter<string>();
  readonly #deps: CredentialDeps;
  readonly #ownerHash: string | undefined;

  constructor(deps: CredentialDeps, ownerToken?: string) {
    this.#deps = deps;
    this.#ownerHash = ownerToken && hashOf(ownerToken);
  }

  issue(kind: CredentialKind, name: string): { caller: Caller; secret: string } {
    const caller = { id: newId(), name, kind };
    const secret = newSecret();
    const now = Date.now();
    this.#deps.database
      .prepare('INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?)')
      .run(caller.id, kind, name, hashOf(secret), now, kind === 'device' ? now : null);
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

  revoke(kind: CredentialKind, id: string): void {
    const { changes } = this.#deps.database
      .prepare('DELETE FROM credentials WHERE kind = ? AND id = ?')
      .run(kind, id);
    if (changes === 0) throw new HoldallError('not-found', `There is no such ${kind}`);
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
