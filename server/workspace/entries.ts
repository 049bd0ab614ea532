import { statSync, type Stats } from 'node:fs';
import type { Entry } from '#protocol/files';
import { nameOf } from '#protocol/paths';
import type { WorkspacePath } from './path';

/** An entry whose path can be handed straight back to the workspace. */
export interface WorkspaceEntry extends Entry {
  path: WorkspacePath;
}

/** Without `statx`, Node gives the change time in its place, even for /proc, which has none. */
const HAS_BIRTH_TIMES = !statSync('/proc', { throwIfNoEntry: false })?.birthtimeMs;

export function kindOf(stats: Stats): Entry['kind'] {
  if (stats.isFile()) return 'file';
  return stats.isDirectory() ? 'folder' : 'other';
}

/** Leaves out the change time, which a rename or a new hard link would alter. */
export function versionOf(stats: Stats): string {
  const parts = stats.isDirectory()
    ? [stats.ino, HAS_BIRTH_TIMES ? stats.birthtimeMs * 1000 : 0]
    : [stats.ino, stats.size, stats.mtimeMs * 1000];
  return parts.map((part) => Math.round(part).toString(16)).join('-');
}

/** Whether two versions are of one file, which was written to in place. */
export function isSameFile(a: string, b: string): boolean {
  return a.split('-')[0] === b.split('-')[0];
}

export function entryOf(path: WorkspacePath, stats: Stats): WorkspaceEntry {
  return {
    name: nameOf(path),
    path,
    kind: kindOf(stats),
    size: stats.isFile() ? stats.size : 0,
    modifiedAt: Math.round(stats.mtimeMs),
    version: versionOf(stats),
    ...(stats.isSymbolicLink() && { isLink: true }),
  };
}
