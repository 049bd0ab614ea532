import { hasCode } from '#protocol/errors';
import { mapConcurrently } from '../storage/concurrency';
import type { CoreDeps } from '../storage/core-deps';
import { statementsOf, type Statements } from '../storage/sqlite';
import {
  fileStateOf,
  isUntouched,
  modifiedAt,
  stateOf,
  type FileState,
  type RegularFile,
} from '../workspace/catalogue/file-state';
import { Confinement, ifUnreadable } from '../workspace/disk/confinement';
import { partialName, type Folder } from '../workspace/disk/folder';
import { toDisk } from '../workspace/disk/raw-names';
import { createFile, type ByteSource } from '../workspace/disk/transfer';
import { ROOT, type WorkspacePath } from '../workspace/path';
import type { Blob } from './blob-store';

/** An item itself, or something in it. A folder comes before what it holds. */
export interface Part {
  /** What follows the item's own path: nothing, or `/notes/a.txt`. */
  below: string;
  state: FileState;
  /** For a folder, whose state has no date. */
  mtimeMs?: number;
}

/**
 * What each item of the trash holds. It arrives as the original, under its id, so that deleting is
 * one rename and needs no room. Then it becomes a list of parts, whose files the store holds.
 */
export class Bin {
  readonly #root: Confinement;
  readonly #sql: Statements;

  constructor({ disk, layout, database }: CoreDeps) {
    this.#root = new Confinement(disk, layout.trash);
    this.#sql = statementsOf(database);
  }

  /** Of the originals, which is all that the trash takes beside the store. */
  get bytes(): number {
    return this.#sql<number>('SELECT total(size) FROM trash WHERE copy ISNULL').pluck().get() ?? 0;
  }

  use<T>(work: (bin: Folder) => Promise<T>): Promise<T> {
    return this.#root.inFolder(ROOT, work);
  }

  at<T>(id: string, below: string, work: (folder: Folder, name: string) => Promise<T>): Promise<T> {
    return this.#root.atName((id + below) as WorkspacePath, work);
  }

  /** Nothing while it is an original. */
  partsOf(id: string): Part[] | undefined {
    const json = this.#sql<string | null>('SELECT copy FROM trash WHERE id = ?').pluck().get(id);
    return json ? (JSON.parse(json) as Part[]) : undefined;
  }

  /** By id, the copies of each item that is in the store. */
  copies(): Map<string, Blob[]> {
    const ids = this.#sql<string>('SELECT id FROM trash WHERE copy NOTNULL').pluck().all();
    const copyOf = ({ state }: Part): Blob | [] => (state.kind === 'file' ? (state as Blob) : []);
    return new Map(ids.map((id) => [id, this.partsOf(id)?.flatMap(copyOf) ?? []]));
  }

  /** It has a hash if it is in the store. */
  async fileIn(id: string, below: string): Promise<RegularFile | undefined> {
    const stats = await this.at(id, below, (at, name) => at.lstat(name)).catch(ifUnreadable);
    if (stats?.isFile()) return fileStateOf(stats);
    const state = this.partsOf(id)?.find((part) => part.below === below)?.state;
    return state?.kind === 'file' ? state : undefined;
  }

  read(id: string): Promise<Part[]> {
    return this.use((bin) => partsIn(bin, id));
  }

  /** Lets go of the original, unless it has changed since it was read as these parts. */
  async replace(id: string, parts: Part[]): Promise<void> {
    const now = await this.read(id);
    const isAsRead = ({ below, state }: Part, nth: number): boolean =>
      below === now[nth]?.below && isUntouched(state, now[nth].state);
    if (now.length !== parts.length || !parts.every(isAsRead)) return;
    this.#sql('UPDATE trash SET copy = ? WHERE id = ?').run(JSON.stringify(parts), id);
    await this.use(async (bin) => {
      // Hidden first, as a crash must not leave half a folder that passes for the original.
      const leaving = partialName();
      await bin.disk.rename(bin.at(id), bin.at(leaving));
      await bin.sync();
      await bin.remove(leaving);
    });
  }

  /** For an item that is there in both forms. A backup may have caught its original half removed. */
  async keepOne(id: string): Promise<void> {
    const isPartial = (await this.read(id)).length < (this.partsOf(id)?.length ?? 0);
    if (isPartial) await this.use((bin) => bin.remove(id));
    else this.#sql('UPDATE trash SET copy = NULL WHERE id = ?').run(id);
  }

  /** Makes an original again, as `name`. Gives the files that it lacks, as their copies are damaged. */
  async rebuild(
    name: string,
    parts: Part[],
    read: (state: RegularFile) => ByteSource,
  ): Promise<string[]> {
    const lacking: string[] = [];
    const make = ({ below, state }: Part): Promise<void> =>
      this.at(name, below, async (folder, last) => {
        const [{ disk }, place] = [folder, folder.at(last)];
        if (state.kind === 'folder') return void (await disk.mkdir(place));
        if (state.kind === 'link') return disk.symlink(toDisk(state.target), place);
        await createFile(disk, place, read(state), { ...state, mtimeMs: modifiedAt(state) });
      }).catch((error: unknown) => {
        if (!below || !hasCode(error, 'not-found', 'hash-mismatch')) throw error;
        lacking.push(below);
      });
    const others = parts.filter(({ state }) => state.kind !== 'folder');
    for (const part of parts) if (part.state.kind === 'folder') await make(part);
    await mapConcurrently(others, 16, make);
    // From the inside out, since a mode may close the way in.
    for (const { below, state, mtimeMs } of parts.toReversed()) {
      if (state.kind !== 'folder') continue;
      await this.#root.inFolder((name + below) as WorkspacePath, (folder) =>
        folder.finish({ ...state, mtimeMs }),
      );
    }
    return lacking;
  }
}

async function partsIn(folder: Folder, name: string, below = ''): Promise<Part[]> {
  const stats = await folder.lstat(name);
  const state = await stateOf(folder, name, stats);
  if (state?.kind !== 'folder') return state ? [{ below, state }] : [];
  return (await folder.enter(name)).use(async (inner) => {
    const parts: Part[][] = [[{ below, state, mtimeMs: stats?.mtimeMs }]];
    for (const { name } of await inner.children()) {
      parts.push(await partsIn(inner, name, `${below}/${name}`));
    }
    return parts.flat();
  });
}
