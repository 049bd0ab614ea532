import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { MiB } from '#protocol/limits';
import { isWithin, nameOf } from '#protocol/paths';
import { unlessAborted } from '../storage/concurrency';
import { ignoring } from '../storage/disk';
import type { Author, CommandOptions, Judge, Observer, Writer } from '../workspace/authors';
import type { Catalogue } from '../workspace/catalogue/catalogue';
import {
  fileStateOf,
  isUntouched,
  SMALL_BYTES,
  type Difference,
  type KnownFile,
} from '../workspace/catalogue/file-state';
import type { Folder } from '../workspace/disk/folder';
import type { WorkspacePath } from '../workspace/path';
import type { BlobStore } from './blob-store';
import type { Consent } from './consent';
import type { Trash } from './trash';
import type { TurnLog, TurnRecord } from './turn-log';
import type { VersionSaver } from './version-saver';
import { mentions, type WriterSigns } from './writers';

interface RecorderDeps {
  catalogue: Catalogue;
  blobs: BlobStore;
  saver: VersionSaver;
  signs: WriterSigns;
  turns: TurnLog;
  trash: Trash;
  consent: Consent;
  log: Logger;
  beforeWrite: () => void;
  /** Below this many files, a command gets a full scan, as inotify misses writes through `mmap`. */
  fullScanBelow: number;
}

/** Outside a turn, a larger file is not worth the wait for a copy: the trash takes it at once. */
export const QUICK_COPY_BYTES = 4 * MiB;
/** Other changes wait for a scan, so one copies a turn's larger file only to tell if it changed. */
const URGENT_BYTES = 32 * MiB;

/**
 * Sees to it that each change has a copy of what it replaces, and falls to the right turn. The
 * catalogue catches up whenever a command starts or ends, so a change is that of those at work.
 */
export class Recorder implements Observer {
  readonly #saves = pLimit(1);
  readonly #running = new Set<Writer>();
  /** Their work is over, but not in the log yet. They count as writers until a catch-up succeeds. */
  readonly #unrecorded = new Set<Writer>();
  #expected = 0;
  #prepared = Promise.resolve();

  constructor(private readonly deps: RecorderDeps) {
    for (const { by, runId } of deps.turns.busy()) {
      this.#unrecorded.add({ by, runId, isCertain: false });
    }
  }

  get isCommandExpected(): boolean {
    return this.#expected > 0;
  }

  writers(): Writer[] {
    return [...this.#running, ...this.#unrecorded];
  }

  /** For work that removes copies: none is being made or referred to meanwhile. */
  betweenCopies<T>(work: () => Promise<T>): Promise<T> {
    return this.#saves(() => this.deps.catalogue.exclusively(work));
  }

  /** For work that makes copies: none is removed meanwhile. */
  asCopier<T>(work: () => Promise<T>): Promise<T> {
    return this.#saves(work);
  }

  /** Resolves when all work that is over is in the log, or has failed to get there again. */
  async settle(): Promise<void> {
    if (this.#unrecorded.size > 0) await this.deps.catalogue.catchUp();
  }

  /** Copies the files that have no copy, or those of them that are due. */
  fill(isDue: (file: KnownFile) => boolean = () => true): Promise<void> {
    return this.#saves(() => this.deps.saver.saveDue(isDue));
  }

  /** Does the slow part of a checkpoint ahead of the command that will wait for it. */
  prepare(folder?: WorkspacePath): void {
    this.#prepared = this.deps.catalogue.catchUp().then(() => this.#fillBefore({ folder }));
  }

  async command<T>(author: Author, work: () => Promise<T>, options: CommandOptions): Promise<T> {
    const { signal, permit } = options;
    const { consent, catalogue } = this.deps;
    const turn = this.#turnOf(author);
    if (turn) await unlessAborted(this.#prepared, signal);
    for (;;) {
      // It may change anything, and so also what an undo is putting back.
      await unlessAborted(catalogue.released(), signal);
      const outcome = await this.#asCommand(turn, options, async (begin) => {
        const { failure } = catalogue;
        if (turn) await unlessAborted(this.#fillBefore(options), signal);
        const risk = turn && permit && consent.riskFor(turn.runId, this.#atRisk(options), failure);
        if (risk) return risk;
        begin();
        return { result: await work() };
      });
      if ('result' in outcome) return outcome.result;
      // The turn does not count as a writer while it waits, which may be for hours.
      if (turn && permit) await consent.ask(turn.runId, outcome, permit);
    }
  }

  async beforeChange(author: Author, paths: WorkspacePath[], isCertain: boolean): Promise<Writer> {
    const turn = this.#turnOf(author);
    const by = turn?.by ?? (author.kind === 'run' ? 'agent' : author.kind);
    await this.#saveAt(paths, turn && by !== 'undo' ? Infinity : QUICK_COPY_BYTES);
    if (turn) this.deps.turns.startWork(turn);
    return { by, runId: turn?.runId, isCertain };
  }

  async afterChange(writer: Writer, paths: WorkspacePath[], isRecorded: boolean): Promise<void> {
    this.deps.signs.forget(paths);
    if (!isRecorded) for (const other of this.writers()) other.isCertain = false;
    if (writer.runId && !(isRecorded && this.#release(writer))) {
      this.#unrecorded.add({ ...writer, isCertain: false });
    }
    if (writer.by !== 'upload') await this.#saveAt(paths, QUICK_COPY_BYTES);
    // A command that runs may go on to change this too.
    if ([...this.#running].some(({ runId }) => runId)) void this.fill();
  }

  onCatchUp(): (isRecorded: boolean) => void {
    const over = [...this.#unrecorded];
    const endScan = this.deps.signs.beginScan();
    return (isRecorded) => {
      if (isRecorded) endScan();
      for (const writer of over) {
        if (isRecorded && this.#release(writer)) this.#unrecorded.delete(writer);
        else writer.isCertain = false;
      }
    };
  }

  /** Copies come before the log, so that whatever fails, a logged version has its content. */
  async onScan(differences: Difference[], writers: Writer[]): Promise<Judge> {
    const { saver, signs, catalogue } = this.deps;
    const isTurn = writers.some(({ runId, by }) => runId && by !== 'undo');
    const most = isTurn && catalogue.feed.hasBegun ? URGENT_BYTES : SMALL_BYTES;
    const due = differences.flatMap(({ path, before, after }) => {
      if (after?.kind !== 'file') return [];
      const isInDoubt = isTurn && before?.kind === 'file' && before.size === after.size;
      return after.size <= most || isInDoubt ? { path, state: after } : [];
    });
    await saver.save(saver.unsavedAmong(due));
    return signs.judge(writers);
  }

  async keepReplaced(folder: Folder, path: WorkspacePath): Promise<void> {
    const { catalogue, blobs, trash } = this.deps;
    const known = catalogue.failure ? undefined : catalogue.entries.get(path)?.state;
    const stats = await folder.lstat(nameOf(path));
    if (!stats?.isFile()) return;
    const isKnown = known?.kind === 'file' && isUntouched(known, fileStateOf(stats));
    if (isKnown && blobs.has(known.hash)) return;
    await trash.keep(folder, path, 'replaced').catch(ignoring('ENOENT'));
  }

  #saveAt(paths: WorkspacePath[], mostBytes: number): Promise<void> {
    const { catalogue, saver } = this.deps;
    const unsaved = saver.unsavedAmong(paths.flatMap((path) => catalogue.entries.get(path) ?? []));
    return saver.save(unsaved.filter(({ state }) => state.size <= mostBytes));
  }

  /** A large log is not copied anew for each command. A file that was just saved gets a second try. */
  async #fillBefore(command: CommandOptions): Promise<void> {
    const { signs, saver, catalogue } = this.deps;
    const isDue = ({ path, state }: KnownFile): boolean =>
      isWithin(path, command.folder ?? '') &&
      (state.size <= URGENT_BYTES || !signs.keepsChanging(path) || mentions(command, path));
    await this.fill(isDue);
    if (saver.unsettled.size === 0) return;
    saver.unsettled.clear();
    await catalogue.catchUp();
    await this.fill(isDue);
  }

  /** What someone else is busy writing is at risk only from a command that names it. */
  #atRisk(command: CommandOptions): KnownFile[] {
    const { signs, saver } = this.deps;
    const isBusy = (path: WorkspacePath): boolean =>
      signs.keepsChanging(path) || saver.unsettled.has(path);
    const inReach = saver.unsaved().filter(({ path }) => isWithin(path, command.folder ?? ''));
    return inReach.filter(({ path }) => !isBusy(path) || mentions(command, path));
  }

  async #asCommand<T>(
    turn: TurnRecord | undefined,
    options: CommandOptions,
    work: (begin: () => void) => Promise<T>,
  ): Promise<T> {
    const { catalogue, signs, turns, fullScanBelow: scanAllBelow } = this.deps;
    const writer: Writer = { by: turn?.by ?? 'agent', runId: turn?.runId, isCertain: true };
    const scan = { scanAllBelow, folder: options.folder };
    this.#expected++;
    try {
      this.deps.beforeWrite();
      writer.isCertain = await catalogue.catchUp(scan);
      if (turn) turns.startWork(turn);
      this.#running.add(writer);
      return await work(signs.add(writer, options));
    } finally {
      if (this.#running.delete(writer)) this.#unrecorded.add(writer);
      await catalogue.catchUp(scan).finally(() => {
        signs.remove(writer);
        this.#expected--;
      });
    }
  }

  #release({ runId }: Writer): boolean {
    try {
      if (runId) this.deps.turns.endWork(runId);
      return true;
    } catch (err) {
      this.deps.log.warn({ err }, "Could not record the end of a turn's work");
      return false;
    }
  }

  #turnOf(author: Author): TurnRecord | undefined {
    return author.kind === 'run' ? this.deps.turns.ifOpen(author.runId) : undefined;
  }
}
