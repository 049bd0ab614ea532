import { versionOf } from '../workspace/entries';
import type { Folder } from '../workspace/disk/folder';
import type { WorkspacePath } from '../workspace/path';
import { PERMISSION_BITS } from '../workspace/disk/transfer';

export interface RegularFile {
  kind: 'file';
  version: string;
  /** Gives away an edit that put the modification time back. */
  changedAt: number;
  size: number;
  mode: number;
  /** The SHA-256 of the content, once a copy has been made. */
  hash?: string;
}

/** What it takes to tell that something changed, and to put it back. Stored as JSON. */
export type FileState =
  RegularFile | { kind: 'folder'; mode: number } | { kind: 'link'; target: string };

export interface Difference {
  path: WorkspacePath;
  before?: FileState;
  after?: FileState;
}

/** Pipes, sockets and devices count as nothing. */
export async function stateOf(folder: Folder, name: string): Promise<FileState | undefined> {
  const stats = await folder.lstat(name);
  if (!stats) return undefined;
  const mode = stats.mode & PERMISSION_BITS;
  if (stats.isDirectory()) return { kind: 'folder', mode };
  if (stats.isFile()) {
    return {
      kind: 'file',
      version: versionOf(stats),
      changedAt: stats.ctimeMs,
      size: stats.size,
      mode,
    };
  }
  const target = stats.isSymbolicLink() && (await folder.readLink(name).catch(() => undefined));
  return target ? { kind: 'link', target } : undefined;
}

/** Nothing about it has moved, so there is no need to look inside. */
export function isUntouched(a?: FileState, b?: FileState): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') {
    return a.version === b.version && a.changedAt === b.changedAt;
  }
  return a?.kind === 'folder' && b?.kind === 'folder' ? a.mode === b.mode : isSame(a, b);
}

/** The same to a person, even if it was written anew. */
export function isSame(a?: FileState, b?: FileState): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') {
    return a.mode === b.mode && (a.hash && b.hash ? a.hash === b.hash : a.version === b.version);
  }
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  return a?.kind === b?.kind;
}
