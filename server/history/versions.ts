import type { Stats } from 'node:fs';
import { HoldallError } from '#protocol/errors';
import type { ChangedBy, FileVersion } from '#protocol/history';
import { MiB } from '#protocol/limits';
import { numberedName } from '#protocol/names';
import { ancestorsOf, nameOf } from '#protocol/paths';
import { mapConcurrently } from '../storage/concurrency';
import type { ReadableFile } from '../storage/durable';
import { RESTORE } from '../workspace/authors';
import { ifNoFolder } from '../workspace/disk/confinement';
import type { WorkspaceEntry } from '../workspace/entries';
import { assertNotRoot, childOf, folderOf, parsePath, type WorkspacePath } from '../workspace/path';
import {
  hasSameContent,
  looksLike,
  type FileState,
  type KnownFile,
  type RegularFile,
} from '../workspace/catalogue/file-state';
import type { Side } from './report';
import type { HistoryStore } from './store';

/** `path` is the name that the file had when this version was made. */
interface Version extends KnownFile {
  at: number;
  by: ChangedBy;
  /** The last name that it was seen under, which is where the original would be. */
  lastPath: WorkspacePath;
}

const COPIED_FOR_LISTING = 64 * MiB;

/** The history by file: its versions, also once it is deleted, and the way back to each. */
export class Versions {
  constructor(private readonly store: HistoryStore) {}

  /** Newest first. */
  async list(asked: WorkspacePath): Promise<FileVersion[]> {
    const { workspace, catalogue, recorder, blobs, reader } = this.store;
    assertNotRoot(asked);
    await catalogue.catchUp();
    // A link may have taken the place of a file, or of its folder.
    const hasOwn = (await this.#of(asked)).length > 0;
    const path = hasOwn ? asked : await workspace.root.resolve(asked);
    // A version that has been listed must outlast the next change, whoever makes that.
    const seen = catalogue.entries.get(path)?.state;
    if (seen?.kind === 'file' && !blobs.has(seen.hash) && seen.size <= COPIED_FOR_LISTING) {
      await recorder.fill((file) => file.path === path);
    }
    const all = await this.#of(path);
    const isKept = await mapConcurrently(all, 8, (version) => reader.has(lastSeen(version)));
    const kept = all.filter((_, nth) => isKept[nth]).reverse();
    const present = catalogue.entries.get(path)?.state;
    const current = kept.find(
      ({ state }) => present?.kind === 'file' && hasSameContent(state, present),
    );
    return kept.map((version) => ({
      id: idOf(path, version.state),
      at: Math.round(version.at),
      size: version.state.size,
      by: version.by,
      version: version.state.version,
      ...(version === current && { current: true }),
      ...(version.path !== path && { formerPath: version.path }),
    }));
  }

  /** The caller closes the file. */
  async open(id: string): Promise<KnownFile & { file: ReadableFile }> {
    const { path, version } = await this.#find(id);
    return { path, state: version.state, file: await this.store.reader.open(lastSeen(version)) };
  }

  /** What a diff compares. Without `fromId`, the first is nothing. */
  async sides(id: string, fromId?: string): Promise<[Side, Side]> {
    const to = lastSeen((await this.#find(id)).version);
    return [fromId ? lastSeen((await this.#find(fromId)).version) : { path: to.path }, to];
  }

  /** What it replaces becomes a version like any other. */
  async restore(id: string): Promise<WorkspaceEntry> {
    const { workspace, reader } = this.store;
    const { path: home, version } = await this.#find(id);
    const path = await this.#placeFor(home);
    const mode = (await workspace.stat(path)) ? undefined : version.state.mode;
    const content = reader.read(lastSeen(version));
    return workspace.write(path, content, RESTORE, { mode, restoring: true });
  }

  /** Where something else has taken the file's place, or its folder's, it gets a name beside that. */
  async #placeFor(path: WorkspacePath): Promise<WorkspacePath> {
    const { workspace } = this.store;
    const statsAt = (place: WorkspacePath): Promise<Stats | undefined> =>
      workspace.root.atName(place, (folder, name) => folder.lstat(name)).catch(ifNoFolder);
    for (const place of [...ancestorsOf(path), path]) {
      const stats = await statsAt(place);
      if (!stats || (place === path ? stats.isFile() : stats.isDirectory())) continue;
      for (let nth = 1; ; nth++) {
        const beside = childOf(folderOf(place), numberedName(nameOf(path), nth));
        if (!(await statsAt(beside))) return beside;
      }
    }
    return path;
  }

  async #find(id: string): Promise<{ path: WorkspacePath; version: Version }> {
    const [encoded = '', name, hashStart = ''] = id.split('.');
    const gone = new HoldallError('not-found', 'That version is not in the history');
    if (!name) throw gone;
    const path = parsePath(Buffer.from(encoded, 'base64url').toString());
    const all = await this.#of(path, { withRepeats: true });
    const version = all.findLast(
      ({ state }) => state.version === name && (state.hash ?? hashStart).startsWith(hashStart),
    );
    if (!version) throw gone;
    return { path, version };
  }

  /** Oldest first. A repeat has the content of the version before it. */
  async #of(path: WorkspacePath, { withRepeats = false } = {}): Promise<Version[]> {
    const { changes, catalogue, trash } = this.store;
    const versions: Version[] = [];
    const byName = new Map<string, Version>();
    const add = (at: number, by: ChangedBy, place: WorkspacePath, state?: FileState): void => {
      if (state?.kind !== 'file') return;
      const known = byName.get(state.version);
      if (known && hasSameContent(known.state, state)) {
        known.state = { ...state, hash: state.hash ?? known.state.hash };
        known.lastPath = place;
        return;
      }
      const when = by === 'unknown' ? Math.min(at, state.changedAt) : at;
      const version = { path: place, lastPath: place, state, at: when, by };
      byName.set(state.version, version);
      versions.push(version);
    };
    for (const change of changes.ofPath(path)) {
      add(change.at, 'unknown', change.path, change.before);
      add(change.at, change.by, change.path, change.after);
    }
    add(Date.now(), 'unknown', path, catalogue.entries.get(path)?.state);
    // The trash may hold what was never logged, as on a full disk.
    for (const { state, deletedAt } of await trash.holding(path)) {
      if (versions.some((version) => looksLike(version.state, state))) continue;
      const later = versions.findIndex(({ at }) => at > deletedAt);
      const held = { path, lastPath: path, state, at: deletedAt, by: 'unknown' } as const;
      versions.splice(later < 0 ? versions.length : later, 0, held);
    }
    return versions.filter(({ state }, nth) => {
      return withRepeats || !state.hash || state.hash !== versions[nth - 1]?.state.hash;
    });
  }
}

function lastSeen({ lastPath, state }: Version): KnownFile {
  return { path: lastPath, state };
}

/** Says what it names, so that a version has an id before any row is written for it. */
export function idOf(path: WorkspacePath, { version, hash }: RegularFile): string {
  const parts = [Buffer.from(path).toString('base64url'), version, hash?.slice(0, 12)];
  return parts.filter(Boolean).join('.');
}
