import type { Logger } from 'pino';
import type { AttachmentRef } from '#protocol/attachments';
import { commandOf, type LastingEvent } from '#protocol/chat-events';
import type { Conversation } from '#protocol/conversations';
import type { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import type { ChatOperation } from '#protocol/operations';
import { Models } from '../models/models';
import type { RemoteOptions } from '../models/remote-model';
import { ModelSettings, type ModelEnvironment } from '../models/settings';
import type { CoreDeps } from '../storage/core-deps';
import { endOfBranch } from './conversations/branches';
import { ConversationList } from './conversations/conversation-list';
import { ChatLog, type Appended } from './conversations/log';
import { bringIn, leaveProject, projectOfMessage } from './conversations/membership';
import { queueMessage } from './conversations/queue';
import { followQuotes } from './conversations/quotes';
import { openRecords, type Records } from './conversations/records';
import { Titler } from './conversations/titler';
import { recordUndo } from './conversations/undo-notes';
import type { AgentDeps } from './deps';
import { lackOfModel, Runner } from './runs/runner';
import { Scheduler } from './runs/scheduler';
import { Spending } from './spending';

export interface AgentOptions extends AgentDeps {
  modelFromEnvironment: ModelEnvironment;
  remote?: RemoteOptions;
}

type SendMessage = ChatOperation & { type: 'send-message' };

/** Ends the runs that a crash left open, and starts the messages that were queued. */
export async function openAgent(core: CoreDeps, options: AgentOptions): Promise<Agent> {
  const records = openRecords(core.database);
  const settings = new ModelSettings(core.settings, options.modelFromEnvironment);
  const models = new Models(settings, options.remote);
  const spending = new Spending(core);
  const runner = new Runner(records, options, models, spending, core.log);
  const scheduler = new Scheduler(runner, records, core.log);
  for (const id of records.conversations.withWorkLeft()) {
    await runner.closeUnfinished(id).catch((error: unknown) => {
      core.log.error({ err: error }, 'An interrupted run could not be recorded');
    });
    scheduler.advance(id);
  }
  return new Agent(models, spending, records, scheduler, options, core.log);
}

/** The conversations, and all that a user can do with them. */
export class Agent {
  readonly conversations: ConversationList;
  readonly appended: Emitter<Appended>;
  readonly read: ChatLog['read'];
  readonly runs: Pick<Records['runs'], 'find' | 'latest'>;
  readonly #titler: Titler;
  /** Revoked senders, whose last message may still be on its way into the queue. */
  readonly #dismissed = new Set<string>();
  /** The conversations whose run waits for an approval. */
  #approving = new Set<string | undefined>();

  constructor(
    readonly models: Models,
    readonly spending: Spending,
    private readonly records: Records,
    private readonly scheduler: Scheduler,
    private readonly deps: AgentDeps,
    logger: Logger,
  ) {
    this.conversations = new ConversationList(records.conversations, (id) => {
      if (!scheduler.isActive(id)) return scheduler.awaitsAnswer(id) ? 'asking' : 'idle';
      return this.#approving.has(id) ? 'asking' : 'running';
    });
    this.#titler = new Titler(records, this.conversations, models, spending, logger);
    this.runs = records.runs;
    this.read = records.log.read.bind(records.log);
    this.appended = records.log.appended;
    scheduler.changed.on((id) => this.conversations.announce(id));
    deps.toolbox.approvals.changed.on(() => this.#noteApprovals());
    deps.projects.deleted.on((project) => {
      for (const id of leaveProject(records, project)) this.conversations.announce(id);
    });
    deps.checkpoints.undone.on(({ runId, result }) => {
      recordUndo(records, runId, result, deps.projects);
      const run = records.runs.find(runId);
      if (run) this.conversations.announce(run.conversationId);
    });
    this.#noteApprovals();
  }

  /** Newest first. */
  list(): Conversation[] {
    return this.conversations.all();
  }

  /** What was logged since the conversation's latest run started. */
  latestRun(conversationId: string): LastingEvent[] {
    return this.records.log.sinceLastRunStarted(conversationId);
  }

  isRunActive(): boolean {
    return this.scheduler.isActive();
  }

  attachmentsInUse(): AttachmentRef[] {
    return this.records.messages.everyAttachment();
  }

  /** Durable once it resolves. A repeated id does nothing. */
  async apply(id: string, operation: ChatOperation, sentBy?: string): Promise<void> {
    const { conversations } = this.records;
    const { conversationId } = operation;
    if (conversations.wasApplied(id)) return;
    const commit = (change: () => void): void =>
      this.records.atomically(() => {
        if (!conversations.wasApplied(id)) change();
        conversations.markApplied(id);
      });

    if (operation.type === 'send-message') await this.#send(id, operation, sentBy);
    else if (operation.type === 'rename-conversation') {
      this.#assertExists(conversationId);
      commit(() => conversations.rename(conversationId, operation.title));
    } else if (operation.type === 'pin-conversation') {
      this.#assertExists(conversationId);
      commit(() => conversations.pin(conversationId, operation.pinned));
    } else {
      const remove = (): void => commit(() => conversations.delete(conversationId));
      await this.scheduler.interrupt(conversationId, remove);
      conversations.wipeDeleted();
    }
    this.conversations.announce(conversationId);
  }

  /** Or dismisses its question. With `runId`, a request that comes late leaves the next run alone. */
  async stop(conversationId: string, runId?: string): Promise<void> {
    this.#assertExists(conversationId);
    const { runs, log } = this.records;
    const { id = '', outcome } = runs.latest(conversationId) ?? {};
    const isAsking = this.scheduler.awaitsAnswer(conversationId);
    if (runId && (runId !== id || (outcome && !isAsking))) return;
    if (!isAsking) return this.scheduler.stop(conversationId);
    const dismissed = { type: 'question-dismissed', runId: id } as const;
    log.append(conversationId, dismissed, () => runs.end(id, 'stopped'));
    this.scheduler.advance(conversationId);
    this.conversations.announce(conversationId);
  }

  /** Takes up the latest run, or `runId`. A finished answer gets a new one beside it. */
  resume(
    conversationId: string,
    wish: 'continue' | 'retry',
    runId?: string,
    connectionId?: string,
  ): void {
    this.#assertExists(conversationId);
    const { conversations, runs, messages } = this.records;
    const run = runId ? runs.find(runId) : runs.latest(conversationId);
    const message = messages.find(conversationId, run?.messageId ?? '');
    if (this.scheduler.isActive(conversationId)) {
      throw new HoldallError('conflict', 'The agent is already at work in this conversation');
    }
    const isDone = run?.outcome === 'done' || run?.outcome === 'asked';
    if (!run || !message || (isDone && wish === 'continue')) {
      throw new HoldallError('conflict', `There is nothing to ${wish}`);
    }
    const isCommand = commandOf(message.text) !== undefined;
    const chosen = connectionId ? this.models.choice(connectionId) : undefined;
    const kept = chosen ?? conversations.modelOf(conversationId);
    if (!isCommand && !this.models.answering(kept)) throw lackOfModel(kept);
    if (chosen) conversations.setModel(conversationId, chosen);
    if (isDone || isCommand) return this.scheduler.start({ message, cause: 'retry' });
    if (endOfBranch(conversationId, run.id, runs) !== run.id) {
      throw new HoldallError('conflict', 'The conversation has gone on since that reply');
    }
    this.scheduler.start({ message, cause: 'continue', follows: run.id });
  }

  withdraw(conversationId: string, messageId: string): void {
    const { messages, log } = this.records;
    const message = messages.find(conversationId, messageId);
    if (!message) throw new HoldallError('not-found', 'No such message is queued');
    if (!message.isQueued) throw new HoldallError('conflict', 'The agent has this message already');
    const remove = (): void => messages.remove(messageId);
    log.append(conversationId, { type: 'message-withdrawn', messageId }, remove);
    this.conversations.announce(conversationId);
  }

  /** Withdraws what a revoked credential has queued, and stops the runs that answer it. */
  async dismiss(senderId: string): Promise<void> {
    const { records, scheduler } = this;
    this.#dismissed.add(senderId);
    for (const { conversationId, id } of records.messages.queuedBy(senderId)) {
      this.withdraw(conversationId, id);
    }
    const answering = scheduler.answering().filter(({ sentBy }) => sentBy === senderId);
    await Promise.all(answering.map(({ conversationId }) => scheduler.stop(conversationId)));
  }

  async close(): Promise<void> {
    await Promise.all([this.#titler.close(), this.scheduler.close()]);
  }

  async #send(id: string, sent: SendMessage, sentBy?: string): Promise<void> {
    const { conversationId } = sent;
    if (!sent.text.trim() && sent.attachments.length === 0) {
      throw new HoldallError('bad-request', 'A message needs text or an attachment');
    }
    const projectId = projectOfMessage(this.records, sent, this.deps.projects);
    const found = await this.deps.attachments.resolveAll(sent.attachments);
    const attachments = projectId ? await bringIn(found, projectId, this.deps) : found;
    const text = await followQuotes(sent.text, projectId, this.deps);
    const accept = (): void => {
      if (sentBy && this.#dismissed.has(sentBy)) {
        throw new HoldallError('unauthorized', 'That credential was revoked');
      }
      projectOfMessage(this.records, sent, this.deps.projects);
      const model = sent.connectionId ? this.models.choice(sent.connectionId) : undefined;
      const steer = this.#steers(sent);
      queueMessage(this.records, { ...sent, id, text, attachments, steer, sentBy, model });
    };
    const replaced = this.records.messages.find(conversationId, sent.replaces ?? '');
    if (replaced?.isQueued === false) return this.scheduler.interrupt(conversationId, accept);
    accept();
    this.scheduler.advance(conversationId);
    this.#noteApprovals();
  }

  #steers({ conversationId, text, steer = false }: SendMessage): boolean {
    // An answer goes ahead of what was queued before the question.
    if (this.scheduler.awaitsAnswer(conversationId)) return true;
    const active = this.scheduler
      .answering()
      .find((each) => each.conversationId === conversationId);
    // A `!command` has no model that could read a message, or take a job over.
    return steer && !commandOf(text) && !commandOf(active?.text ?? '');
  }

  #noteApprovals(): void {
    const before = this.#approving;
    this.#approving = new Set(this.deps.toolbox.approvals.pending().map((a) => a.conversationId));
    for (const id of new Set([...before, ...this.#approving])) {
      if (!id) continue;
      if (before.has(id) !== this.#approving.has(id)) this.conversations.announce(id);
      // A call that waits for approval has not begun, so it makes way at once.
      if (this.#approving.has(id) && this.records.messages.hasSteering(id)) {
        void this.scheduler.stop(id, 'steered');
      }
    }
  }

  #assertExists(conversationId: string): void {
    if (this.records.conversations.has(conversationId)) return;
    throw new HoldallError('not-found', 'There is no such conversation. It may have been deleted');
  }
}
