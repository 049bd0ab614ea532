import { createHash, randomBytes } from 'node:crypto';

/** Hex, so that a double click selects all of it and no shell or link detector trips on it. */
export function newSecret(): string {
  return randomBytes(24).toString('hex');
}

/** Secrets are only ever compared as hashes, so timing says nothing about them. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}
