import { randomInt } from 'node:crypto';
import { HoldallError } from '#protocol/errors';
import type { Database } from '../../storage/sqlite';
import { hashOf, newSecret } from './secrets';

const MINUTE = 60_000;
export const LINK_LIFETIME_MS = 24 * 60 * MINUTE;
export const PAIRING_LIFETIME_MS = 10 * MINUTE;
export const WRONG_CODES_PER_MINUTE = 10;

/** Crockford's alphabet, which has no two characters that look alike. */
const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';

export interface PairingCodes {
  linkCode: string;
  typedCode: string;
  expiresAt: number;
}

type Spent = { issuer: string | null };

/** Single-use codes. They live in the database, so that `holdall link` can add one from outside. */
export class SignInCodes {
  #failures: number[] = [];

  constructor(
    private readonly database: Database,
    private readonly now: () => number = Date.now,
  ) {}

  issueLink(): string {
    const code = newSecret();
    this.#store(hashOf(code), null, null, this.now() + LINK_LIFETIME_MS);
    return code;
  }

  /** A pairing ends with the device that offered it, and with that device's next offer. */
  issuePairing(deviceId: string | null): PairingCodes {
    this.database.prepare('DELETE FROM sign_in_codes WHERE issued_by = ?').run(deviceId);
    const linkCode = newSecret();
    const typedCode = `${randomCharacters(4)}-${randomCharacters(4)}`;
    const expiresAt = this.now() + PAIRING_LIFETIME_MS;
    this.#store(hashOf(linkCode), hashOf(canonical(typedCode)), deviceId, expiresAt);
    return { linkCode, typedCode, expiresAt };
  }

  /**
   * Only typed codes are short enough to guess, so only they are held back by the limit: a
   * stranger's wrong guesses cannot keep the owner from using a link. Gives the device that
   * offered the code, if one did.
   */
  redeem(code: string): string | null {
    const byLink = this.#spend('link_hash', code);
    if (byLink) return byLink.issuer;
    this.#failures = this.#failures.filter((at) => at > this.now() - MINUTE);
    if (this.#failures.length >= WRONG_CODES_PER_MINUTE) {
      throw new HoldallError('too-many-attempts', 'Too many wrong codes. Try again in a minute');
    }
    const typed = this.#spend('typed_hash', canonical(code));
    if (typed) return typed.issuer;
    this.#failures.push(this.now());
    throw new HoldallError('unauthorized', 'That code is wrong, has expired or was already used');
  }

  #store(link: string, typed: string | null, deviceId: string | null, expiresAt: number): void {
    this.database.prepare('DELETE FROM sign_in_codes WHERE expires_at <= ?').run(this.now());
    this.database
      .prepare('INSERT INTO sign_in_codes VALUES (?, ?, ?, ?)')
      .run(link, typed, deviceId, expiresAt);
  }

  #spend(column: 'link_hash' | 'typed_hash', code: string): Spent | undefined {
    const sql = `DELETE FROM sign_in_codes WHERE ${column} = ? AND expires_at > ?
      RETURNING issued_by AS issuer`;
    return this.database.prepare<[string, number], Spent>(sql).get(hashOf(code), this.now());
  }
}

export function signInLink(serverUrl: string, code: string): string {
  return `${serverUrl}/#token=${code}`;
}

function randomCharacters(length: number): string {
  return Array.from({ length }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

function canonical(typed: string): string {
  return typed.toUpperCase().replace(/[\s-]/g, '').replace(/O/g, '0').replace(/[IL]/g, '1');
}
