import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { errnoOf } from './disk';
import type { Layout } from './layout';
import { openSqlite } from './sqlite';

/**
 * Keeps a second server off the folder, and returns the way to let go. SQLite lends us the
 * system's file lock, which unlike a pid file cannot outlive a killed process.
 */
export function lockFolder({ dir, state }: Layout): () => void {
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const lock = openSqlite(join(state, 'lock'), { timeout: 500 });
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (cause) {
    lock.close();
    if (errnoOf(cause) !== 'SQLITE_BUSY') throw cause;
    const message = `Holdall is already running on ${dir}. Stop it, or choose another folder with --dir`;
    throw new HoldallError('cannot-start', message, { cause });
  }
  return () => lock.close();
}
