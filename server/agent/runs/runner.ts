import type { Logger } from 'pino';
import { commandOf, type EventOf, type RunEnding } from '#protocol/chat-events';
import { HoldallError, toProblem } from '#protocol/errors';
import type { TurnChanges } from '#protocol/history';
import type { ChatModel } from '#protocol/model';
import { explain } from '../../storage/disk';
import { notice } from '../conversations/app-tags';
import { placeOf } from '../conversations/branches';
import type { StoredMessage } from '../conversations/message-table';
import type { Records } from '../conversations/records';
import { INTERRUPTED } from '../conversations/transcript';
import { noticeOfChanges } from '../conversations/undo-notes';
import type { Model } from '../../models/model';
import type { Models } from '../../models/models';
import { catchUp, deliver } from './delivery';
import { instructionsFor } from './instructions';
import { runLoop } from './loop';
import { Run } from './run';
import type { AgentDeps } from '../deps';
import type { Spending } from '../spending';

export interface Assignment {
  message: StoredMessage;
  cause: EventOf<'run-started'>['cause'];
  /** The run that it continues. */
  follows?: string;
}

const STEERED = notice(
  'The user wrote the next message while you were at work. Heed it first, then do what is left of the job, unless it says otherwise.',
);

/** The reason of a run's abort signal. */
export class Halt extends Error {
  constructor(readonly outcome: 'stopped' | 'interrupted' | 'steered') {
    super(`The run was ${outcome}`);
  }
}

export function lackOfModel({ connectionId, modelUrl }: ChatModel): HoldallError {
  const cause =
    (connectionId ?? modelUrl) === undefined
      ? 'No model is connected. Choose one in Settings'
      : "This chat's model was removed, or has another address now. Choose one in the chat";
  return new HoldallError('no-model', `${cause}, then retry: your message is kept.`);
}

/** Takes a run from its start to its end, and sees that the log has both. */
export class Runner {
  constructor(
    private readonly records: Records,
    private readonly deps: AgentDeps,
    private readonly models: Pick<Models, 'answering'>,
    private readonly spending: Spending,
    private readonly logger: Logger,
  ) {}

  /** Rejects only where the log cannot be written. */
  perform(assignment: Assignment, signal: AbortSignal): Promise<void> {
    return this.deps.workspace.withStableNames(() => this.#perform(assignment, signal));
  }

  async #perform(assignment: Assignment, signal: AbortSignal): Promise<void> {
    const { conversationId, text } = assignment.message;
    await this.closeUnfinished(conversationId);
    const command = commandOf(text);
    const chat = this.records.conversations.modelOf(conversationId);
    const { model, kept } = (command ? undefined : this.models.answering(chat)) ?? {};
    const run = new Run(conversationId, signal, this.records, this.deps, kept);
    if (!(await this.#start(run, assignment, model))) return;
    const ending = await this.#work(run, command, model).catch((error: unknown) =>
      this.#endingOf(run, error),
    );
    this.#end(conversationId, run.id, ending, await this.#orNothing(run.turn?.finish()));
  }

  /** Ends the conversation's last run, if a crash or a full disk has left it open. */
  async closeUnfinished(conversationId: string): Promise<void> {
    const { runs, log } = this.records;
    const run = runs.latest(conversationId);
    if (!run || run.outcome) return;
    log.skipLostNumbers(conversationId);
    const events = log.sinceLastRunStarted(conversationId);
    const calls = events.flatMap((event) => (event.type === 'reply' ? event.calls : []));
    for (const { callId } of calls) {
      if (events.some((event) => event.type === 'tool-result' && event.callId === callId)) continue;
      const result = { ...INTERRUPTED, images: 0, halted: 'stopped' } as const;
      log.append(conversationId, { type: 'tool-result', runId: run.id, callId, ...result });
    }
    const isDue = calls.length > 0 && !events.some(({ type }) => type === 'turn-changes');
    const changes = isDue ? this.deps.checkpoints.changesOf(run.id) : undefined;
    this.#end(conversationId, run.id, { outcome: 'interrupted' }, await this.#orNothing(changes));
  }

  /** The message leaves the queue in the commit that hands it to the model, so it does so once (C1). */
  async #start(run: Run, assignment: Assignment, model?: Model): Promise<boolean> {
    const { messages, runs } = this.records;
    const { id: runId, conversationId, projectId, signal } = run;
    const { message, cause, follows = placeOf(message, runs) } = assignment;
    const messageId = message.id;
    const isDelivered = cause === 'continue';
    const top = (await this.deps.projects.locate(projectId)) ?? '';
    const news = await catchUp(messages.withAttachments(follows), this.deps, top);
    const call = { runId, callId: runId, conversationId, projectId, signal };
    const delivery = isDelivered ? undefined : await deliver(message, call, this.deps, top);
    if (!messages.find(conversationId, messageId)) return false;

    const about = { model: model?.name, contextTokens: model?.contextTokens };
    run.append(
      { type: 'run-started', runId, messageId, cause, follows, folder: top || undefined, ...about },
      () => {
        // Every run since the one that this follows is on another branch.
        run.transcript.add(runId, ...noticeOfChanges(runs.since(conversationId, follows), top));
        runs.start({ id: runId, conversationId, messageId, follows });
        run.transcript.add(null, ...news.messages);
        if (delivery && runs.find(follows ?? '')?.outcome === 'steered')
          run.transcript.add(runId, STEERED);
        run.transcript.add(runId, ...(delivery?.messages ?? []));
        for (const [id, told] of [...news.told, ...(delivery?.told ?? [])])
          messages.markTold(id, told);
      },
    );
    for (const text of delivery?.warnings ?? []) run.append({ type: 'note', runId, text });
    return true;
  }

  async #work(run: Run, command: string | undefined, model?: Model): Promise<RunEnding> {
    run.signal.throwIfAborted();
    if (command) {
      await run.runCommand(command);
      run.signal.throwIfAborted();
      return { outcome: 'done' };
    }
    if (!model) {
      const chat = this.records.conversations.modelOf(run.conversationId);
      return { outcome: 'no-model', problem: toProblem(lackOfModel(chat)) };
    }
    await model.prepare(run);
    run.meter = await this.spending.meter(model, run.conversationId, run.id);
    return runLoop(run, model, await instructionsFor(model, this.deps, run.projectId));
  }

  #endingOf(run: Run, error: unknown): RunEnding {
    if (error instanceof Halt) {
      run.recordPartialReply();
      return { outcome: error.outcome };
    }
    run.recordBrokenReply();
    const problem = toProblem(explain(error));
    if (error instanceof HoldallError) this.logger.warn(`A run failed: ${problem.message}`);
    else this.logger.error({ err: error }, 'A run failed');
    return { outcome: 'failed', problem };
  }

  #end(conversationId: string, runId: string, ending: RunEnding, changes?: TurnChanges): void {
    const { log, runs } = this.records;
    if (changes?.total) {
      const paths = changes.changes.map(({ path }) => path);
      const remember = (): void => runs.setChangedPaths(runId, paths);
      const checked = this.deps.toolbox.findings.addTo(changes);
      log.append(conversationId, { type: 'turn-changes', runId, changes: checked }, remember);
    }
    const remember = (): void => runs.end(runId, ending.outcome);
    log.append(conversationId, { type: 'run-ended', runId, ...ending }, remember);
  }

  /** A run must end even if its changes cannot be listed. */
  async #orNothing(changes: Promise<TurnChanges> | undefined): Promise<TurnChanges | undefined> {
    return changes?.catch((error: unknown) => {
      this.logger.warn({ err: error }, "A turn's changes could not be listed");
      return undefined;
    });
  }
}
