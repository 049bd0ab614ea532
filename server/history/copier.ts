import type { FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '#protocol/errors';
import { groupBy } from '#protocol/group-by';
import { nameOf } from '#protocol/paths';
import { mapConcurrently } from '../storage/concurrency';
import { ifUnreadable } from '../workspace/disk/confinement';
import { folderOf, type WorkspacePath } from '../workspace/path';
import { bytesOf } from './budget';
import type { ChangeLog } from './change-log';
import { hashOf, SMALL_BYTES, type Copy } from './copies';
import { fileStateOf, hasGrown, isFresh, isUntouched, TICK_MS, type KnownFile } from './file-state';
import type { ScanDeps } from './scan';
import type { WriterSigns } from './writers';

/** Runs work while no scan does. */
export type Exclusively = <T>(work: () => Promise<T>) => Promise<T>;

const FILES_AT_ONCE = 250;

/** Makes the copies that a scan leaves: of large files, and of those that need room made for them. */
export class Copier {
  /** The files that were hashed in vain, so that one without room is not read for each command. */
  #unmatched = new Set<string>();
  #isStopped = false;
  /** The files that changed while they were last being copied. */
  readonly unsettled = new Set<WorkspacePath>();

  constructor(private readonly deps: ScanDeps & { changes: ChangeLog; signs: WriterSigns }) {}

  /**
   * Sets the hash of each file that there is room for and that holds still, smallest first, since
   * that protects the most files. Given `exclusively`, it removes old versions to make that room.
   */
  async copy(files: KnownFile[], exclusively?: Exclusively): Promise<void> {
    for (const { path } of files) this.unsettled.delete(path);
    if (files.some(({ state }) => isFresh(state))) await sleep(TICK_MS);
    await this.#recognise(files.filter(({ state }) => state.size > SMALL_BYTES));
    const admitted = await this.#admit(
      files.filter(({ state }) => !state.hash).sort((a, b) => a.state.size - b.state.size),
      exclusively,
    );
    for (let start = 0; start < admitted.length; start += FILES_AT_ONCE) {
      await this.#each(admitted.slice(start, start + FILES_AT_ONCE), (file, { state }) =>
        this.deps.copies.make(file, state.size),
      );
    }
  }

  stop(): void {
    this.#isStopped = true;
  }

  /** A file that was only renamed or touched has its copy already, and needs no room. */
  async #recognise(files: KnownFile[]): Promise<void> {
    const { copies } = this.deps;
    const keyOf = ({ state }: KnownFile): string => `${state.version} ${state.changedAt}`;
    const likely = files.filter(
      (file) => copies.hasLargeOfSize(file.state.size) && !this.#unmatched.has(keyOf(file)),
    );
    if (this.#unmatched.size > 10_000) this.#unmatched = new Set();
    await this.#each(likely, async (file, known) => {
      const { size } = known.state;
      const hash = await hashOf(file, size);
      if (!copies.has(hash)) this.#unmatched.add(keyOf(known));
      return copies.has(hash) ? { hash, size } : undefined;
    });
  }

  async #admit(files: KnownFile[], exclusively?: Exclusively): Promise<KnownFile[]> {
    if (files.length === 0) return [];
    const { budget } = this.deps;
    const within = (room: number): KnownFile[] => {
      let left = room;
      return files.filter(({ state }) => (left -= state.size) >= 0);
    };
    const fitting = within(await budget.room());
    if (fitting.length === files.length || !exclusively || (await budget.isDiskFull()))
      return fitting;
    return exclusively(async () => {
      const [room, expendable] = [await budget.room(), budget.expendable()];
      const chosen = within(room + bytesOf(expendable));
      const needed = bytesOf(chosen.map(({ state }) => state));
      if (needed > 0) await budget.evict(expendable, needed - room);
      return chosen;
    });
  }

  /** Keeps what was copied even if a later file fails, as on a disk that fills meanwhile. */
  async #each(
    files: KnownFile[],
    copyOf: (file: FileHandle, known: KnownFile) => Promise<Copy | undefined>,
  ): Promise<void> {
    const { root, copies, baseline, changes, signs } = this.deps;
    const made: Copy[] = [];
    const copied: KnownFile[] = [];
    const copyOne = async (known: KnownFile, opening: Promise<FileHandle>): Promise<void> => {
      const file = await opening.catch((e: unknown) =>
        hasCode(e, 'not-a-file') ? undefined : ifUnreadable(e),
      );
      if (!file) return;
      const holdsStill = async (): Promise<boolean> => {
        const now = fileStateOf(await file.stat());
        // What a log held is still its start.
        const isLog = signs.keepsChanging(known.path) && !signs.isCommandAtWork;
        if (isUntouched(known.state, now) || (isLog && hasGrown(known.state, now))) return true;
        this.unsettled.add(known.path);
        return false;
      };
      try {
        const copy = (await holdsStill()) && (await copyOf(file, known));
        if (copy) made.push(copy);
        if (copy && (await holdsStill())) {
          copied.push({ path: known.path, state: { ...known.state, hash: copy.hash } });
        }
      } finally {
        await file.close();
      }
    };
    try {
      for (const [path, group] of groupBy(files, (file) => folderOf(file.path))) {
        await root
          .inFolder(path, (folder) =>
            mapConcurrently(group, 4, async (known) => {
              if (!this.#isStopped) await copyOne(known, folder.openFile(nameOf(known.path)));
            }),
          )
          .catch(ifUnreadable);
      }
    } finally {
      copies.register(made);
      if (copied.length > 0) {
        changes.noteCopies(copied);
        baseline.noteCopies(copied);
      }
      const hashes = new Map(copied.map(({ path, state }) => [path, state.hash]));
      for (const { path, state } of files) state.hash ??= hashes.get(path);
    }
  }
}
