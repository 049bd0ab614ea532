import { commandOf } from '#protocol/chat-events';
import { Emitter } from '#protocol/emitter';
import { handlingOf, HoldallError } from '#protocol/errors';
import { formatTime } from '#protocol/format';
import { isWithin } from '#protocol/paths';
import { newId } from '#protocol/schema';
import type { RoutineDeps } from './deps';
import type { RoutineTable, StoredRoutine, StoredRun } from './routine-table';

const KEPT_RUNS = 100;
const MOST_FAILURES = 3;
const MOST_CONTINUED = 2;
/** What the model is asked to say, or the result of a `!command` that printed nothing. */
const NOTHING_TO_REPORT = /^([^\p{L}\d]*nothing (new )?to report[^\p{L}\d]*|Exit code: 0)$/iu;
const CUT_SHORT = 'The server stopped before this job was done.';

/** Carries each stored run out as a chat of its own, and records how it ended. */
export class RunChats {
  /** A routine has been paused for the owner. */
  readonly paused = new Emitter<{ routineId: string; text: string }>();

  constructor(
    private readonly deps: RoutineDeps,
    private readonly table: RoutineTable,
  ) {}

  /** The operations have ids that follow from the run's, so after a crash they apply once. */
  async send(run: StoredRun, sentBy?: string): Promise<void> {
    const { agent, projects, workspace } = this.deps;
    const { conversationId } = run;
    const routine = this.table.get(run.routineId);
    const { name: title, projectId } = routine;
    const files = run.fileIds.map((fileId, nth) => ({ fileId, path: run.files[nth] ?? '' }));
    const { catalogue } = workspace;
    await this.orPause(routine, async () => {
      if (projectId) await catalogue.catchUp();
      const home = await projects.folderOf(projectId);
      // One may have left the project since the run was stored, and would be copied back in (S5).
      const attachments = files.filter(({ fileId, path }) =>
        isWithin(catalogue.entries.byId(fileId)?.path ?? path, home),
      );
      const message = { conversationId, projectId, attachments, text: this.#textOf(routine, run) };
      await agent.apply(conversationId, { type: 'send-message', ...message }, sentBy);
    });
    const rename = { type: 'rename-conversation', conversationId, title } as const;
    if (agent.conversations.find(conversationId))
      await agent.apply(`${conversationId}-name`, rename);
    this.table.saveRun({ ...run, isSent: true });
    this.settle(conversationId);
  }

  /** Looks at a run's chat, and continues or ends the run if the agent has stopped (R7). */
  settle(conversationId: string): void {
    const { agent } = this.deps;
    const stored = this.table.findRun(conversationId);
    const latest = agent.runs.latest(conversationId);
    // Once the owner has written in the chat, it is theirs to steer.
    const isUntouched = latest?.messageId === conversationId;
    // Retry, or the answer to its question, opens a run again.
    const goesOn =
      latest && latest.id !== stored?.runId && (isUntouched || stored?.outcome === 'asked');
    if (!stored?.isSent || (stored.outcome && !goesOn)) return;
    const chat = agent.conversations.find(conversationId);
    if (!chat) return this.#end(stored, 'stopped');
    const run = { ...stored, runId: latest?.id, outcome: null, problem: undefined, isOwed: false };
    if (run.runId !== stored.runId) this.table.saveRun(run);
    if (!latest?.outcome || chat.activity === 'running') return;

    const { outcome } = latest;
    const events = agent.latestRun(conversationId);
    const isUnfinished = outcome === 'interrupted' || outcome === 'step-limit';
    if (isUntouched && isUnfinished && this.#continue(run)) return;
    if (outcome !== 'done') {
      const problem = events.find((event) => 'problem' in event)?.problem.message;
      return this.#end(run, outcome, outcome === 'interrupted' ? CUT_SHORT : problem);
    }
    // Only the run of a `!command` ends on a result.
    const last = events.findLast((event) => event.type === 'reply' || event.type === 'tool-result');
    const hasNews =
      !NOTHING_TO_REPORT.test(last?.text ?? '') ||
      events.some(({ type }) => type === 'turn-changes');
    if (isUntouched && !run.continued && !hasNews) agent.conversations.quieten(conversationId);
    const hasFailed = last?.type === 'tool-result' && last.isError;
    this.#end(run, outcome, hasFailed ? 'The command failed.' : undefined);
  }

  /** As Retry does: in its own chat the model sees which files it has dealt with already. */
  async takeUp({ conversationId, routineId }: StoredRun): Promise<void> {
    const { agent } = this.deps;
    // A crash may have kept the last try from being noted.
    this.settle(conversationId);
    const run = this.table.findRun(conversationId);
    if (!run?.isOwed) return;
    if (agent.runs.latest(conversationId)?.messageId !== conversationId) {
      return this.table.saveRun({ ...run, isOwed: false });
    }
    await this.orPause(this.table.get(routineId), async () =>
      agent.resume(conversationId, 'retry'),
    );
  }

  /** Pauses the routine if `work` is refused for a cause that will not pass. */
  async orPause(routine: StoredRoutine, work: () => Promise<unknown>): Promise<void> {
    await work().catch((error: unknown) => {
      if (error instanceof HoldallError && handlingOf(error.code) !== 'retry') {
        this.pause(routine, `It could not start. ${error.message}`);
      }
      throw error;
    });
  }

  pause({ id, name }: StoredRoutine, problem: string): void {
    this.table.change(id, { paused: true, problem });
    this.deps.notices.emit({ topic: 'routines' });
    this.paused.emit({ routineId: id, text: `The routine “${name}” is paused. ${problem}` });
  }

  /** Forgets all but the latest runs. Nothing else leads to a quiet one's chat, so that goes too. */
  async prune(routineId: string, kept = KEPT_RUNS): Promise<void> {
    const { agent } = this.deps;
    for (const { conversationId, outcome } of this.table.runsOf(routineId, { offset: kept })) {
      const chat = agent.conversations.find(conversationId);
      if (chat?.quiet) await agent.apply(newId(), { type: 'delete-conversation', conversationId });
      else if (chat && !outcome) await agent.stop(conversationId);
      this.table.deleteRun(conversationId);
    }
  }

  #continue(run: StoredRun): boolean {
    // A command would start over, and do twice what it had done.
    if (run.continued >= MOST_CONTINUED || commandOf(this.table.get(run.routineId).prompt)) {
      return false;
    }
    this.table.saveRun({ ...run, continued: run.continued + 1 });
    try {
      this.deps.agent.resume(run.conversationId, 'continue');
      return true;
    } catch {
      // As when its model is gone. The run is reported instead.
      return false;
    }
  }

  #end(run: StoredRun, outcome: StoredRun['outcome'], problem?: string): void {
    const routine = this.table.get(run.routineId);
    const failures = problem ? routine.failures + 1 : 0;
    this.deps.database.transaction(() => {
      this.table.saveRun({ ...run, outcome, problem });
      this.table.change(routine.id, { failures });
      if (failures >= MOST_FAILURES && !routine.paused) {
        this.pause(routine, `It failed ${failures} times in a row. ${problem}`);
      }
    })();
  }

  #textOf({ id, name, prompt, when }: StoredRoutine, run: StoredRun): string {
    if (commandOf(prompt)) return prompt;
    const zone = 'cron' in when ? when.timeZone : undefined;
    const last = this.table.runsOf(id).find(({ outcome }) => outcome === 'done');
    const facts = [
      `This is the routine “${name}”, which runs with nobody watching.`,
      zone && `It is ${formatTime(run.at, zone)}, ${zone} time.`,
      run.late && `It is late: it was due on ${formatTime(run.dueAt ?? 0, zone)}.`,
      zone && last && `It last ran on ${formatTime(last.at, zone)}.`,
      !zone && (run.files[0] ? 'Work on the attached files, which are new.' : 'No file is new.'),
      'If there is nothing to tell, answer only “Nothing to report”.',
    ];
    return `${prompt}\n\n${facts.filter(Boolean).join(' ')}`;
  }
}
