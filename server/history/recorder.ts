import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Author, Observer } from '../workspace/authors';
import { unlessAborted } from '../storage/concurrency';
import { ROOT, type WorkspacePath } from '../workspace/path';
import type { Watcher } from '../workspace/watch/watcher';
import type { Baseline, KnownFile } from './baseline';
import type { Copier } from './copier';
import type { FileState } from './file-state';
import type { TurnLog } from './turn-log';

/** Someone whose work a difference may be. */
interface RunningCommand {
  /** Missing for a command that belongs to no turn, such as one that came over MCP. */
  runId?: string;
  /** False if the baseline may have been behind when they began, or a crash came in between. */
  isCertain: boolean;
}

export interface RecorderDeps {
  baseline: Baseline;
  copier: Copier;
  turns: TurnLog;
  log: Logger;
  watcher?: Watcher;
  /** Below this many files, commands are followed by a full look: inotify misses `mmap` writes. */
  fullScanBelow: number;
}

const MOST_STALE_PATHS = 20_000;

/**
 * Works out who changed what. The disk is compared with the baseline whenever the set of those who
 * could be changing it changes, so each difference falls to those who were at work at the time.
 */
export class Recorder implements Observer {
  readonly #surveys = pLimit(1);
  readonly #commands = new Set<RunningCommand>();
  readonly #unwitnessed = new Set<Promise<unknown>>();
  /** Commands that run or are about to. While there are none, other changes need no looking at. */
  #expected = 0;
  #stale = new Set([ROOT]);
  #prepared = Promise.resolve();

  constructor(private readonly deps: RecorderDeps) {}

  markStale(paths: WorkspacePath[]): void {
    for (const path of paths) this.#stale.add(path);
    if (this.#stale.size > MOST_STALE_PATHS) this.#stale = new Set([ROOT]);
  }

  /** Does the slow part of a checkpoint ahead of the command that will wait for it. */
  prepare(): Promise<void> {
    this.#prepared = this.#surveys(() => this.#catchUp()).then(() => this.#fill());
    return this.#prepared;
  }

  /** Puts what changed since a crash down to the tools that it cut short, as uncertain. */
  async recover(): Promise<void> {
    const cut = this.deps.turns.busy().map((runId) => ({ runId, isCertain: false }));
    for (const command of cut) this.#commands.add(command);
    this.#expected += cut.length;
    await Promise.all(cut.map((command) => this.#end(command)));
  }

  idle(): Promise<void> {
    return this.#surveys(() => undefined);
  }

  async command<T>(author: Author, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const command: RunningCommand = { runId: this.#turnOf(author), isCertain: true };
    if (command.runId) await unlessAborted(this.#prepared, signal);
    this.#expected++;
    await Promise.allSettled(this.#unwitnessed);
    try {
      await this.#surveys(async () => {
        command.isCertain = await this.#catchUp({ thorough: true });
        if (command.runId) this.deps.turns.countBusy(command.runId, 1);
        this.#commands.add(command);
      });
      if (command.runId) await unlessAborted(this.#fill(), signal);
      return await work();
    } finally {
      await this.#end(command);
    }
  }

  change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    const runId = this.#turnOf(author);
    if (runId) return this.#surveys(() => this.#changeInTurn(runId, paths, work));
    if (this.#expected > 0) return this.#surveys(() => this.#changeBesideCommand(paths, work));
    const result = work();
    this.#unwitnessed.add(result);
    return result.finally(() => this.#unwitnessed.delete(result));
  }

  async #changeInTurn<T>(
    runId: string,
    paths: WorkspacePath[],
    work: () => Promise<T>,
  ): Promise<T> {
    const { baseline, copier, turns } = this.deps;
    const isCertain = await this.#survey(paths, [...this.#commands]);
    const uncopied = uncopiedAmong(paths.map((path) => [path, baseline.get(path)]));
    await this.#attempt(() => copier.copy(uncopied, (batch) => baseline.noteCopies(batch)));
    turns.countBusy(runId, 1);
    try {
      return await work();
    } finally {
      await this.#survey(paths, [{ runId, isCertain }]);
      turns.countBusy(runId, -1);
    }
  }

  async #changeBesideCommand<T>(paths: WorkspacePath[], work: () => Promise<T>): Promise<T> {
    await this.#survey(paths, [...this.#commands]);
    try {
      return await work();
    } finally {
      if (!(await this.#survey(paths, []))) {
        for (const command of this.#commands) command.isCertain = false;
      }
      // The command may go on to change this too.
      if ([...this.#commands].some(({ runId }) => runId)) void this.#fill();
    }
  }

  #end(command: RunningCommand): Promise<void> {
    return this.#surveys(async () => {
      await this.#catchUp({ thorough: true });
      this.#expected--;
      const began = this.#commands.delete(command);
      if (began && command.runId) this.deps.turns.countBusy(command.runId, -1);
    });
  }

  async #catchUp({ thorough = false } = {}): Promise<boolean> {
    const { baseline, watcher, fullScanBelow } = this.deps;
    const isWatched = await watcher?.settle();
    const scanAll = !isWatched || (thorough && baseline.hasFewerThan(fullScanBelow));
    const paths = scanAll ? [ROOT] : [...this.#stale];
    this.#stale = new Set();
    return this.#survey(paths, [...this.#commands]);
  }

  /** Records first and moves the baseline second, so that a crash between them loses nothing. */
  async #survey(paths: WorkspacePath[], commands: RunningCommand[]): Promise<boolean> {
    const { baseline, copier, turns } = this.deps;
    const runIds = new Set(commands.map(({ runId }) => runId));
    const isCertain = runIds.size === 1 && commands.every((command) => command.isCertain);
    const inTurns = [...runIds].filter((runId) => runId !== undefined);
    const succeeded = await this.#attempt(async () => {
      const differences = await baseline.compare(paths);
      if (inTurns.length > 0 && differences.length > 0) {
        const files = uncopiedAmong(differences.map(({ path, after }) => [path, after]));
        await this.#attempt(() => copier.copy(files));
        for (const runId of inTurns) turns.record(runId, differences, isCertain);
      }
      await baseline.accept(differences);
    });
    if (!succeeded) this.markStale(paths);
    return succeeded;
  }

  async #fill(): Promise<void> {
    await this.#attempt(() => this.deps.copier.fill());
  }

  /** A checkpoint that fails costs some of the undo. It never stops the work itself. */
  async #attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.deps.log.warn({ err: error }, 'Could not take a checkpoint');
      return false;
    }
  }

  #turnOf(author: Author): string | undefined {
    return author.kind === 'run' && this.deps.turns.isOpen(author.runId) ? author.runId : undefined;
  }
}

function uncopiedAmong(states: [WorkspacePath, FileState | undefined][]): KnownFile[] {
  return states.flatMap(([path, state]) =>
    state?.kind === 'file' && !state.hash ? [{ path, state }] : [],
  );
}
