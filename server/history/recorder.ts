import pLimit from 'p-limit';
import { MiB } from '#protocol/limits';
import { nameOf } from '#protocol/paths';
import { unlessAborted } from '../storage/concurrency';
import { ignoring } from '../storage/disk';
import type { Author, CommandOptions, Observer } from '../workspace/authors';
import type { Folder } from '../workspace/disk/folder';
import type { WorkspacePath } from '../workspace/path';
import type { Consent } from './consent';
import type { Exclusively } from './copier';
import { fileStateOf, isUntouched, type KnownFile } from './file-state';
import { Surveyor, uncopiedAmong, URGENT_BYTES, type SurveyorDeps } from './surveyor';
import type { Trash } from './trash';
import type { TurnLog, TurnRecord } from './turn-log';
import { mentions, type Writer } from './writers';

export interface RecorderDeps extends SurveyorDeps {
  turns: TurnLog;
  trash: Trash;
  consent: Consent;
  beforeWrite: () => void;
}

/** Outside a turn, a larger file is not worth the wait for a copy: the trash takes it at once. */
export const QUICK_COPY_BYTES = 4 * MiB;

/**
 * Works out who changed what. The disk is surveyed whenever the set of those who could be changing
 * it changes, so each difference falls to those who were at work at the time.
 */
export class Recorder implements Observer {
  readonly #surveyor: Surveyor;
  readonly #surveys = pLimit(1);
  readonly #fills = pLimit(1);
  readonly #running = new Set<Writer>();
  /** Their work is over, but not in the log yet. They count as writers until a survey succeeds. */
  readonly #unrecorded = new Set<Writer>();
  readonly #uploads = new Set<Promise<unknown>>();
  /** Commands that run or are about to. While there are none, an upload waits for no survey. */
  #expected = 0;
  #prepared = Promise.resolve();

  constructor(private readonly deps: RecorderDeps) {
    this.#surveyor = new Surveyor(deps);
    for (const { by, runId } of deps.turns.busy()) {
      this.#unrecorded.add({ by, runId, isCertain: false });
    }
    if (this.#unrecorded.size > 0) void this.catchUp();
  }

  readonly exclusively: Exclusively = (work) => this.#surveys(work);

  /** For work that removes copies: none is being made or referred to meanwhile. */
  whileStill<T>(work: () => Promise<T>): Promise<T> {
    return this.#fills(() => this.#surveys(work));
  }

  async catchUp(): Promise<void> {
    await this.#surveys(() => this.#catchUp());
  }

  /** Resolves when all work that is over is in the log, or has failed to get there again. */
  async settle(): Promise<void> {
    if (this.#unrecorded.size > 0) await this.catchUp();
  }

  /** Copies the files that have no copy, or those of them that are due. */
  fill(isDue: (file: KnownFile) => boolean = () => true): Promise<void> {
    const { baseline, copier } = this.deps;
    return this.#fills(() =>
      this.#tolerating(() => copier.copy(baseline.uncopied().filter(isDue), this.exclusively)),
    );
  }

  /** Does the slow part of a checkpoint ahead of the command that will wait for it. */
  prepare(): void {
    this.#prepared = this.catchUp().then(() => this.#fillBefore({}));
  }

  async command<T>(author: Author, work: () => Promise<T>, options: CommandOptions): Promise<T> {
    const { signal, permit } = options;
    const { consent } = this.deps;
    const turn = this.#turnOf(author);
    if (turn) await unlessAborted(this.#prepared, signal);
    for (;;) {
      const outcome = await this.#asCommand(turn, options, async (begin) => {
        const { failure } = this.#surveyor;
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

  change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    // An undo is one change, which `asUndo` already surrounds.
    if (author.kind === 'undo') return work();
    if (author.kind === 'upload' && this.#expected === 0) return this.#upload(paths, work);
    const turn = this.#turnOf(author);
    const by = turn?.by ?? (author.kind === 'run' ? 'agent' : author.kind);
    return this.#surveys(() => this.#observe({ by, turn }, paths, work));
  }

  /** Only for use inside `exclusively`. */
  asUndo<T>(turn: TurnRecord, paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    return this.#observe({ by: 'undo', turn }, paths, work);
  }

  async keepReplaced(folder: Folder, path: WorkspacePath): Promise<void> {
    const { baseline, copies, trash } = this.deps;
    const known = this.#surveyor.failure ? undefined : baseline.get(path);
    const stats = await folder.lstat(nameOf(path));
    if (!stats?.isFile()) return;
    const isCopied = known?.kind === 'file' && isUntouched(known, fileStateOf(stats));
    if (isCopied && copies.has(known.hash)) return;
    await trash.keep(folder, path, 'replaced').catch(ignoring('ENOENT'));
  }

  async close(): Promise<void> {
    this.deps.copier.stop();
    await this.whileStill(async () => {
      // After a restart, nothing would say that these were uploads.
      const paths = [...this.#surveyor.uploaded.keys()].slice(-1000);
      const isCheap = paths.length > 0 && this.deps.watcher && this.deps.baseline.isComplete;
      if (isCheap) await this.#surveyor.look(paths, this.#writers());
    }).catch(() => undefined);
  }

  /** A large log is not copied anew for each command. A file that was just saved gets a second try. */
  async #fillBefore(command: CommandOptions): Promise<void> {
    const { signs, copier } = this.deps;
    const isDue = ({ path, state }: KnownFile): boolean =>
      state.size <= URGENT_BYTES || !signs.keepsChanging(path) || mentions(command, path);
    await this.fill(isDue);
    if (copier.unsettled.size === 0) return;
    copier.unsettled.clear();
    await this.catchUp();
    await this.fill(isDue);
  }

  /** What someone else is busy writing is at risk only from a command that names it. */
  #atRisk(command: CommandOptions): KnownFile[] {
    const { baseline, signs, copier } = this.deps;
    const isBusy = (path: WorkspacePath): boolean =>
      signs.keepsChanging(path) || copier.unsettled.has(path);
    return baseline.uncopied().filter(({ path }) => !isBusy(path) || mentions(command, path));
  }

  async #asCommand<T>(
    turn: TurnRecord | undefined,
    options: CommandOptions,
    work: (begin: () => void) => Promise<T>,
  ): Promise<T> {
    const writer: Writer = { by: turn?.by ?? 'agent', runId: turn?.runId, isCertain: true };
    this.#expected++;
    try {
      await Promise.allSettled(this.#uploads);
      await this.#surveys(async () => {
        this.deps.beforeWrite();
        writer.isCertain = await this.#catchUp({ thorough: true });
        if (turn) this.deps.turns.startWork(turn);
        this.#running.add(writer);
      });
      return await work(this.deps.signs.add(writer, options));
    } finally {
      await this.#surveys(async () => {
        if (this.#running.delete(writer)) this.#unrecorded.add(writer);
        await this.#catchUp({ thorough: true });
        this.deps.signs.remove(writer);
        this.#expected--;
      });
    }
  }

  #upload<T>(paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    const { uploaded } = this.#surveyor;
    for (const path of paths) uploaded.set(path, Infinity);
    const result = work();
    this.#uploads.add(result);
    return result.finally(() => {
      this.#uploads.delete(result);
      this.deps.signs.forget(paths);
      for (const path of paths) if (uploaded.has(path)) uploaded.set(path, Date.now());
    });
  }

  async #observe<T>(
    { by, turn }: { by: Writer['by']; turn?: TurnRecord },
    paths: WorkspacePath[],
    work: () => Promise<T>,
  ): Promise<T> {
    const { baseline, copier, turns, index } = this.deps;
    const copyUpTo = (bytes: number): Promise<void> =>
      this.#tolerating(() => {
        const uncopied = uncopiedAmong(paths.map((path) => [path, baseline.get(path)]));
        return copier.copy(uncopied.filter(({ state }) => state.size <= bytes));
      });
    const isCertain = await this.#surveyor.look(paths, this.#writers());
    const seenIn = isCertain ? index.generation : undefined;
    await copyUpTo(turn && by !== 'undo' ? Infinity : QUICK_COPY_BYTES);
    if (turn) turns.startWork(turn);
    const writer: Writer = { by, runId: turn?.runId, isCertain };
    try {
      return await work();
    } finally {
      const isRecorded = await this.#surveyor.look(paths, [writer], seenIn);
      this.deps.signs.forget(paths);
      if (!isRecorded) for (const other of this.#writers()) other.isCertain = false;
      if (turn && !(isRecorded && this.#release(writer))) {
        this.#unrecorded.add({ ...writer, isCertain: false });
      }
      if (by !== 'upload') await copyUpTo(QUICK_COPY_BYTES);
      // A command that runs may go on to change this too.
      if ([...this.#running].some(({ runId }) => runId)) void this.fill();
    }
  }

  async #catchUp(options?: { thorough: boolean }): Promise<boolean> {
    const isRecorded = await this.#surveyor.catchUp(this.#writers(), options);
    for (const writer of this.#unrecorded) {
      if (isRecorded && this.#release(writer)) this.#unrecorded.delete(writer);
      else writer.isCertain = false;
    }
    return isRecorded;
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

  #writers(): Writer[] {
    return [...this.#running, ...this.#unrecorded];
  }

  /** A file that stays without a copy is asked about, or kept by the trash. */
  async #tolerating(copy: () => Promise<void>): Promise<void> {
    try {
      await copy();
    } catch (err) {
      this.deps.log.warn({ err }, 'Could not copy a file');
    }
  }

  #turnOf(author: Author): TurnRecord | undefined {
    return author.kind === 'run' ? this.deps.turns.ifOpen(author.runId) : undefined;
  }
}
