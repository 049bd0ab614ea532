import plain from 'node:fs';
import fs from 'node:fs/promises';
import { promisify } from 'node:util';
import { HoldallError, messageOf, type ErrorCode } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';

/** For small files, where handing a call to another thread costs more than the call itself. */
type Blocking =
  `${'lstat' | 'open' | 'read' | 'write' | 'fstat' | 'close' | 'link' | 'unlink'}Sync`;

/** The file system as the server is handed it, so that tests can slow, fill and crash it. */
export type Disk = Pick<
  typeof fs,
  | 'open'
  | 'lstat'
  | 'statfs'
  | 'readdir'
  | 'readlink'
  | 'realpath'
  | 'mkdir'
  | 'link'
  | 'symlink'
  | 'rename'
  | 'unlink'
  | 'rmdir'
  | 'chmod'
  | 'copyFile'
> &
  Pick<typeof plain, Blocking> & { fdatasync: (fd: number) => Promise<void> };

export const nodeDisk: Disk = { ...plain, ...fs, fdatasync: promisify(plain.fdatasync) };

/** The binding's `all` and `iterate` give SQLite's fixed words for a failure, without its code. */
const SQLITE_CODES: Record<string, string | undefined> = {
  'database disk image is malformed': 'SQLITE_CORRUPT',
  'database or disk is full': 'SQLITE_FULL',
  'file is not a database': 'SQLITE_NOTADB',
};

export function errnoOf(error: unknown): string | undefined {
  if (!(error instanceof Error) || error instanceof HoldallError) return undefined;
  if ('sqliteCodeName' in error) return String(error.sqliteCodeName);
  if (!('code' in error) || typeof error.code !== 'string') return undefined;
  if (error.code !== 'ERR_SQLITE_ERROR') return error.code;
  return SQLITE_CODES[error.message] ?? 'SQLITE_ERROR';
}

/** Of a database that can be made again, or of the JSON in one of its rows. */
export function isDamage(error: unknown): boolean {
  return error instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(error) ?? '');
}

/** For `.catch`: turns the given system errors into `undefined`. */
export function ignoring(...errnos: string[]): (error: unknown) => undefined {
  return (error) => {
    if (errnos.includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  };
}

const FULL: [ErrorCode, string] = ['disk-full', "The server's disk is full"];
const DENIED: [ErrorCode, string] = ['permission-denied', 'The server has no permission for that'];
const CAUSES: Record<string, [ErrorCode, string] | undefined> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  SQLITE_FULL: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: ['permission-denied', "The server's disk is read-only"],
  ENOENT: ['not-found', 'No such file or folder'],
  EEXIST: ['name-taken', 'That name is taken'],
  ENOTDIR: ['not-a-folder', 'A part of the path is not a folder'],
  EISDIR: ['not-a-file', 'That is a folder, not a file'],
  ENAMETOOLONG: ['invalid-name', `A name can be at most ${LIMITS.nameBytes} bytes long`],
  EFBIG: ['too-large', "The file is too large for the server's file system"],
  EIO: ['io-failed', "The server's disk reported an error"],
  EMFILE: ['io-failed', 'The server has too many files open'],
};

/** Gives any failure a code, and a system error words that name no path of the server. */
export function explain(error: unknown): HoldallError {
  if (error instanceof HoldallError) return error;
  const errno = errnoOf(error);
  const [code, message] = CAUSES[errno ?? ''] ?? [
    'internal',
    `The server failed: ${errno ?? messageOf(error)}`,
  ];
  return new HoldallError(code, message, { cause: error });
}
