import pLimit from 'p-limit';
import { Timer } from '#protocol/clock';
import { ROUTINE_DOLLARS_A_MONTH } from '#protocol/cost';
import type { Unsubscribe } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type { Routine, RoutineInput } from '#protocol/routines';
import { newId } from '#protocol/schema';
import { USER } from '../workspace/authors';
import type { WorkspacePath } from '../workspace/path';
import type { RoutineDeps } from './deps';
import { areGathered, NewFiles, type Batch } from './new-files';
import { RoutineTable, type StoredRoutine, type StoredRun } from './routine-table';
import { RunChats } from './run-chats';
import { checkWhen, inWords, nextTimes } from './when';

/** More would only meet the provider's rate limit. A run that waits for an answer does not count. */
const MOST_AT_ONCE = 4;
const SOON_MS = 200;
/** Timers stand still while the machine sleeps, and know nothing of a clock that is set. */
const LONGEST_SLEEP_MS = 30_000;
const LATE_MS = 60_000;
/** A clock that goes back further than this was wrong, and its times are not waited out. */
const WRONG_CLOCK_MS = 24 * 3600_000;

/**
 * The routines, and when each runs. A run is stored in the commit that uses up its time or its
 * files, and is then carried out however many restarts that takes (R1, R4).
 */
export class Routines {
  /** The owner's, as their app last gave it. */
  timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  readonly paused: RunChats['paused'];
  readonly remarkOn: NewFiles['remarkOn'];

  readonly #table: RoutineTable;
  readonly #newFiles: NewFiles;
  readonly #chats: RunChats;
  readonly #inTurn = pLimit(1);
  readonly #alarm: Timer;
  readonly #soon: Timer;
  readonly #openedAt: number;
  readonly #subscriptions: Unsubscribe[];
  #isClosed = false;

  constructor(private readonly deps: RoutineDeps) {
    const { database, clock, workspace, projects, agent } = deps;
    this.#table = new RoutineTable(database);
    this.#newFiles = new NewFiles(deps, this.#table);
    this.#chats = new RunChats(deps, this.#table);
    this.paused = this.#chats.paused;
    this.remarkOn = this.#newFiles.remarkOn;
    const look = (): void => void this.#inTurn(() => this.#look()).catch(this.#warn);
    [this.#alarm, this.#soon] = [new Timer(clock, look), new Timer(clock, look)];
    this.#openedAt = clock.now();
    this.#subscriptions = [
      workspace.catalogue.feed.grew.on(() => this.#soon.setIfIdle(SOON_MS)),
      // Out of turn, as a run's push goes out unless it is quiet by then. But not within the
      // change, as settling makes changes too.
      agent.conversations.changed.on((id) => {
        if (!this.#table.findRun(id)) return;
        const settle = (): void => this.#chats.settle(id);
        void Promise.resolve().then(settle).catch(this.#warn);
        this.#changed();
      }),
      projects.deleted.on(({ id, name }) => {
        for (const routine of this.#table.all().filter(({ projectId }) => projectId === id)) {
          this.#chats.pause(routine, `Its project, ${name}, was deleted.`);
        }
      }),
    ];
    agent.spending.useAllowances((conversationId) => {
      const run = this.#table.findRun(conversationId);
      if (!run) return undefined;
      const { id, name, monthlyLimit = ROUTINE_DOLLARS_A_MONTH } = this.#table.get(run.routineId);
      return { id, name, dollars: monthlyLimit };
    });
    this.#soon.set(0);
  }

  list(): Routine[] {
    const byName = this.#table.all().sort((a, b) => a.name.localeCompare(b.name));
    return byName.map(({ id }) => this.get(id, 1));
  }

  get(id: string, mostRuns?: number): Routine {
    const { workspace, agent, clock } = this.deps;
    const { dueAt, since, failures, ...routine } = this.#table.get(id);
    const { when, paused } = routine;
    if ('folder' in when && !workspace.catalogue.entries.get(when.folder as WorkspacePath)) {
      routine.problem ??= `The folder ${when.folder} is missing.`;
    }
    const runs = this.#table.runsOf(id, { limit: mostRuns });
    return {
      ...routine,
      summary: inWords(when),
      next: paused ? [] : nextTimes(when, clock.now(), 3),
      cost: agent.spending.thisMonth(id),
      waitingFiles: this.#newFiles.waiting(id).length,
      runs: runs.map(({ routineId, fileIds, chain, isSent, isOwed, continued, ...run }) => {
        const chat = agent.conversations.find(run.conversationId);
        return { ...run, chat: chat && { activity: chat.activity, quiet: chat.quiet } };
      }),
    };
  }

  /** Makes a rule's folder if it is new. */
  put(id: string, input: RoutineInput): Promise<Routine> {
    const { workspace, database, clock } = this.deps;
    const { name, prompt, projectId, monthlyLimit, paused = false } = input;
    return this.#inTurn(async () => {
      const when = await checkWhen(input, this.deps);
      if ('folder' in when) {
        await workspace.makeFolder(when.folder as WorkspacePath, USER);
        // What is there by now must not pass for new later.
        if (!(await workspace.catalogue.catchUp())) throw workspace.catalogue.failure as Error;
      }
      this.#newFiles.follow();
      const old = this.#table.all().find((each) => each.id === id);
      const isNewWhen = JSON.stringify(old?.when) !== JSON.stringify(when);
      const fields = { id, name, prompt, projectId: projectId ?? undefined, monthlyLimit, paused };
      const routine: StoredRoutine = { since: clock.now(), failures: 0, ...old, ...fields, when };
      const isResumed = old?.paused && !paused;
      if (isResumed) Object.assign(routine, { failures: 0, problem: undefined });
      database.transaction(() => {
        this.#table.save(routine);
        if (isNewWhen || old?.paused) this.#countFromNow(routine);
        if (isNewWhen && 'folder' in when) this.#newFiles.begin({ id, ...when });
        for (const run of isResumed ? this.#table.runsOf(id) : []) {
          if (run.problem && run.files[0]) this.#table.saveRun({ ...run, isOwed: true });
        }
        if (input.includeExisting) this.#newFiles.includeExisting(id);
      })();
      this.#changed();
      return this.get(id);
    });
  }

  /** Stops its run. The chats that had something to say stay. */
  delete(id: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.#chats.prune(this.#table.get(id).id, 0);
      this.#table.delete(id);
      this.#changed();
    });
  }

  /** Also while it is paused. Gives the id of the run's conversation and message. */
  runNow(id: string, sentBy?: string): Promise<string> {
    return this.#inTurn(async () => {
      const [last] = this.#table.runsOf(id, { limit: 1 });
      if (last && !last.outcome && !last.isSent) return this.#send(last, sentBy);
      if (this.#isBusy(id)) throw new HoldallError('conflict', 'This routine is running already');
      this.#newFiles.follow();
      return this.#send(this.#store(id, await this.#nextBatch(id)), sentBy);
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    await this.#inTurn(() => [this.#alarm, this.#soon].forEach((timer) => timer.clear()));
  }

  /** Starts all that is due, and sets the alarm for the next look. */
  async #look(): Promise<void> {
    if (this.#isClosed) return;
    const { clock } = this.deps;
    // Set first, so that a look that fails is not the last.
    this.#alarm.set(LONGEST_SLEEP_MS);
    this.#newFiles.follow();
    for (const run of this.#table.openRuns()) {
      if (run.isSent) this.#chats.settle(run.conversationId);
      else if (!this.#table.get(run.routineId).paused) await this.#send(run).catch(this.#warn);
    }
    for (const run of this.#table.owedRuns()) {
      if (this.#mayStart(run.routineId)) await this.#chats.takeUp(run).catch(this.#warn);
    }
    const waits = [LONGEST_SLEEP_MS];
    const active = this.#table.all().filter(({ paused }) => !paused);
    for (const routine of active.sort((a, b) => a.since - b.since)) {
      const { id, since, dueAt = Infinity, when } = routine;
      const now = clock.now();
      if (since - now > WRONG_CLOCK_MS) this.#countFromNow(routine);
      if (dueAt > now) waits.push(dueAt - now);
      const files = 'folder' in when ? this.#newFiles.waiting(id) : [];
      const newest = files.at(-1);
      // A file that stays unfinished is asked about less and less often.
      if (newest) waits.push(Math.max(1000, Math.abs(now - newest.seenAt) / 10));
      const isDue = newest ? areGathered(files, now) : dueAt <= now;
      if (isDue && this.#mayStart(id)) await this.#startIfDue(id).catch(this.#warn);
    }
    this.#alarm.set(Math.min(...waits));
  }

  #mayStart(id: string): boolean {
    if (this.#isClosed || this.#table.get(id).paused || this.#isBusy(id)) return false;
    return this.#table.openRuns().filter(this.#isAtWork).length < MOST_AT_ONCE;
  }

  async #startIfDue(id: string): Promise<void> {
    const { dueAt } = this.#table.get(id);
    const batch = await this.#nextBatch(id);
    if (batch || dueAt) await this.#send(this.#store(id, batch, dueAt));
  }

  async #nextBatch(id: string): Promise<Batch | undefined> {
    const batch = await this.#newFiles.nextBatch(id);
    const routine = this.#table.get(id);
    // The folder may have left its project since, and attaching would copy its files in (S5).
    if (batch) await this.#chats.orPause(routine, () => checkWhen(routine, this.deps));
    return batch;
  }

  #store(routineId: string, batch?: Batch, dueAt?: number): StoredRun {
    const at = this.deps.clock.now();
    const { files = [], chain = [] } = batch ?? {};
    const run: StoredRun = {
      conversationId: newId(),
      routineId,
      outcome: null,
      at,
      dueAt,
      late: !!dueAt && (dueAt < this.#openedAt || at - dueAt > LATE_MS),
      files: files.map(({ path }) => path),
      fileIds: files.map(({ id }) => id),
      chain: [...chain, routineId],
      continued: 0,
    };
    this.deps.database.transaction(() => {
      this.#table.saveRun(run);
      this.#newFiles.take(routineId, run.fileIds);
      if (dueAt || batch) this.#countFromNow(this.#table.get(routineId));
    })();
    return run;
  }

  async #send(run: StoredRun, sentBy?: string): Promise<string> {
    await this.#chats.send(run, sentBy);
    await this.#chats.prune(run.routineId);
    return run.conversationId;
  }

  #countFromNow({ id, when }: StoredRoutine): void {
    const since = this.deps.clock.now();
    this.#table.change(id, { since, dueAt: nextTimes(when, since, 1)[0] });
  }

  /** A run of it is not over, or the owner has taken one up again, as by answering it (R3). */
  #isBusy(id: string): boolean {
    return this.#table.runsOf(id).some((run) => !run.outcome || this.#isAtWork(run));
  }

  readonly #isAtWork = ({ conversationId }: StoredRun): boolean =>
    this.deps.agent.conversations.find(conversationId)?.activity === 'running';

  #changed(): void {
    this.deps.notices.emit({ topic: 'routines' });
    this.#soon.setIfIdle(SOON_MS);
  }

  readonly #warn = (err: unknown): void => this.deps.log.warn({ err }, 'A routine was held up');
}
