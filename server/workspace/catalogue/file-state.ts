import type { Stats } from 'node:fs';
import { KiB } from '#protocol/limits';
import { modifiedAtOf } from '#protocol/paths';
import type { Folder } from '../disk/folder';
import { isSameFile, versionOf } from '../entries';
import type { WorkspacePath } from '../path';

/** With the set-id and sticky bits. */
const MODE_BITS = 0o7777;
/** File times move in ticks, so two writes this close together can leave the same ones. */
export const TICK_MS = 15;
/** Up to this size a file is read as soon as it is found, and its copy is a row. */
export const SMALL_BYTES = 128 * KiB;

export interface RegularFile {
  kind: 'file';
  version: string;
  /** Gives away an edit that put the modification time back. 0 for an upload not yet scanned. */
  changedAt: number;
  size: number;
  mode: number;
  /** It has other names too: hard links. */
  isShared?: true;
  /** The SHA-256 of the content, once it has been read. */
  hash?: string;
}

/** What it takes to tell that something changed, and to put it back. `version` survives a rename. */
export type FileState =
  | RegularFile
  | { kind: 'folder'; mode: number; version: string }
  | { kind: 'link'; target: string; version: string };

export interface Difference {
  path: WorkspacePath;
  before?: FileState;
  after?: FileState;
  movedTo?: WorkspacePath;
  /** It is a folder that moved with all that it held, for which there are no differences. */
  isWhole?: boolean;
}

export interface KnownFile {
  path: WorkspacePath;
  state: RegularFile;
}

export function fileStateOf(stats: Stats): RegularFile {
  const { ctimeMs: changedAt, size, nlink } = stats;
  const [version, mode] = [versionOf(stats), stats.mode & MODE_BITS];
  return { kind: 'file', version, changedAt, size, mode, ...(nlink > 1 && { isShared: true }) };
}

export function folderStateOf(stats: Stats): FileState {
  return { kind: 'folder', mode: stats.mode & MODE_BITS, version: versionOf(stats) };
}

/** Pipes, sockets and devices count as nothing. */
export async function stateOf(
  folder: Folder,
  name: string,
  stats: Stats | undefined,
): Promise<FileState | undefined> {
  if (!stats) return undefined;
  if (stats.isFile()) return fileStateOf(stats);
  if (stats.isDirectory()) return folderStateOf(stats);
  const target = stats.isSymbolicLink() && (await folder.readLink(name).catch(() => undefined));
  return target ? { kind: 'link', target, version: versionOf(stats) } : undefined;
}

export function parseState(json: string | null | undefined): FileState | undefined {
  return json ? (JSON.parse(json) as FileState) : undefined;
}

/** A write from now on will show as a new time only if this is false. */
export function isFresh({ changedAt }: RegularFile): boolean {
  return Math.abs(Date.now() - changedAt) < TICK_MS;
}

export function modifiedAt({ version }: RegularFile): number {
  return modifiedAtOf(version);
}

/** A move to another mount, or a backup, gives a file a new version but keeps its size and date. */
export function looksLike(a: RegularFile, b: RegularFile): boolean {
  return a.size === b.size && Math.abs(modifiedAt(a) - modifiedAt(b)) < 0.01;
}

/** Nothing about it has moved, so there is no need to look inside. */
export function isUntouched(a?: FileState, b?: FileState): boolean {
  if (a?.version !== b?.version || !isSame(a, b)) return false;
  return a?.kind !== 'file' || b?.kind !== 'file' || a.changedAt === b.changedAt;
}

export function hasGrown(before: RegularFile, now: RegularFile): boolean {
  return now.size > before.size && isSameFile(now.version, before.version);
}

export function hasSameContent(a: RegularFile, b: RegularFile): boolean {
  return a.hash && b.hash ? a.hash === b.hash : a.version === b.version;
}

/** The same to a person, even if it was written anew. */
export function isSame(a?: FileState, b?: FileState): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return a.mode === b.mode && hasSameContent(a, b);
  if (a?.kind === 'folder' && b?.kind === 'folder') return a.mode === b.mode;
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  return a?.kind === b?.kind;
}

/** Where each thing went that left its path empty and turned up under another. */
export function movesAmong(differences: Difference[]): Map<WorkspacePath, WorkspacePath> {
  const left = new Map<string | undefined, WorkspacePath>();
  for (const { path, before, after } of differences) {
    if (before?.version && !after) left.set(before.version, path);
  }
  const moves = new Map<WorkspacePath, WorkspacePath>();
  for (const { path, before, after } of differences) {
    const from = before?.version === after?.version ? undefined : left.get(after?.version);
    if (from) moves.set(from, path);
  }
  return moves;
}

/** A hard link may have been written to just after it was made, or just before it was removed. */
export function mayReachOtherNames({ before, after }: Difference): boolean {
  const [was, is] = [before, after].map((state) => (state?.kind === 'file' ? state : undefined));
  if (!was?.isShared && !is?.isShared) return false;
  return was?.version !== is?.version || was?.mode !== is?.mode;
}

export function isNews({ before, after }: Difference): boolean {
  if (before?.kind !== 'file' || after?.kind !== 'file') return !isSame(before, after);
  if (!before.changedAt && before.version === after.version) return false;
  // Without a new hash, the old content may be gone though the version is the same.
  return (!!before.hash && !after.hash) || !isSame(before, after);
}
