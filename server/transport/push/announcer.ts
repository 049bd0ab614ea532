// Decides what is worth a push. A device that is looking at a chat says that it has shown the news,
// so each notice waits a moment for that. A socket's presence would not do: a phone in a tunnel
// still seems connected.
import type { Approval } from '#protocol/approvals';
import { eventOf, type LastingEvent } from '#protocol/chat-events';
import type { Unsubscribe } from '#protocol/emitter';
import { withoutMarks } from '#protocol/plain-text';
import type { PushNotice } from '#protocol/push';
import type { Agent } from '../../agent/agent';
import type { Budget } from '../../history/budget';
import type { Routines } from '../../routines/routines';
import type { Toolbox } from '../../tools/toolbox';
import type { PushSender } from './sender';

const SHOWN_WITHIN_MS = 2000;
/** At four bytes a character, far below the 4,096 bytes that a push service must take. */
const MOST_CHARS = 160;

type Question = Pick<Approval, 'id' | 'title' | 'conversationId'>;
type News = Pick<PushNotice, 'kind' | 'body'>;

export class Announcer {
  /** By tag. `seq` is how far a device must have shown the log. */
  readonly #waiting = new Map<string, News & { seq: number; timer: NodeJS.Timeout }>();
  /** The tags of the questions that were pushed and are still on show. */
  readonly #asked = new Set<string>();
  readonly #subscriptions: Unsubscribe[];
  #questions: Question[] = [];

  constructor(
    private readonly sender: PushSender,
    private readonly agent: Pick<Agent, 'appended' | 'conversations' | 'latestRun'>,
    { approvals, proposals }: Pick<Toolbox, 'approvals' | 'proposals'>,
    budget: Budget,
    routines: Pick<Routines, 'paused'>,
  ) {
    // A chat's proposal needs no push of its own, as the end of its run has one.
    const noteQuestions = (): void =>
      this.#noteQuestions([
        ...approvals.pending(),
        ...proposals.pending().filter(({ conversationId }) => !conversationId),
      ]);
    this.#subscriptions = [
      agent.appended.on(({ conversationId, entry }) => {
        const event = eventOf(entry);
        if (event.type === 'run-started') this.#settle(conversationId);
        // A routine goes on by itself after the step limit, which is then no news.
        if (event.type === 'run-started' && event.cause === 'continue') this.#drop(conversationId);
        if (event.type !== 'run-ended' || !this.#hasListeners()) return;
        const news = newsOf(agent.latestRun(conversationId));
        if (news) this.#soon(conversationId, news);
      }),
      agent.conversations.shown.on(({ id, seq }) => {
        if (seq >= (this.#waiting.get(id)?.seq ?? Infinity)) this.#drop(id);
      }),
      budget.warned.on(() => {
        const body = budget.warning;
        if (body && this.#hasListeners()) this.#soon('history', { kind: 'question', body });
      }),
      routines.paused.on(({ routineId, text }) => {
        if (this.#hasListeners())
          this.#soon(`routine-${routineId}`, { kind: 'failed', body: text });
      }),
      approvals.changed.on(noteQuestions),
      proposals.changed.on(noteQuestions),
    ];
    noteQuestions();
    this.#catchUp();
  }

  close(): void {
    for (const unsubscribe of this.#subscriptions) unsubscribe();
    for (const tag of this.#waiting.keys()) this.#drop(tag);
    this.sender.close();
  }

  /** Tells of the runs that a restart interrupted, or that ended just before it. */
  #catchUp(): void {
    const subscriptions = this.sender.subscriptions.all();
    for (const { id, unread, updatedAt } of this.agent.conversations.page().conversations) {
      const untold = subscriptions.filter(({ toldUntil }) => unread && toldUntil < updatedAt);
      const news = untold.length > 0 && newsOf(this.agent.latestRun(id));
      if (news) this.sender.send(this.#noticeOf(id, news), untold);
    }
  }

  #noteQuestions(pending: Question[]): void {
    const before = this.#questions;
    this.#questions = pending;
    for (const tag of before.map(tagOf)) {
      if (!pending.some((each) => tagOf(each) === tag)) this.#settle(tag);
    }
    for (const question of pending.filter(({ id }) => !before.some((each) => each.id === id))) {
      if (this.#hasListeners())
        this.#soon(tagOf(question), { kind: 'question', body: question.title });
    }
  }

  #settle(tag: string): void {
    if (this.#waiting.get(tag)?.kind === 'question') this.#drop(tag);
    if (this.#asked.has(tag)) this.#send(tag, { kind: 'answered', body: 'Answered' });
  }

  #soon(tag: string, news: News): void {
    this.#drop(tag);
    const conversation = this.agent.conversations.find(tag);
    const timer = setTimeout(() => {
      this.#waiting.delete(tag);
      const now = this.agent.conversations.find(tag);
      const wasDeleted = conversation && !now;
      if (!wasDeleted && !now?.quiet) this.#send(tag, news);
    }, SHOWN_WITHIN_MS);
    this.#waiting.set(tag, { ...news, seq: conversation?.lastSeq ?? 0, timer });
  }

  #drop(tag: string): void {
    clearTimeout(this.#waiting.get(tag)?.timer);
    this.#waiting.delete(tag);
  }

  #send(tag: string, news: News): void {
    if (news.kind === 'question') this.#asked.add(tag);
    else this.#asked.delete(tag);
    this.sender.send(this.#noticeOf(tag, news));
  }

  #noticeOf(tag: string, { kind, body }: News): PushNotice {
    const { conversations } = this.agent;
    const conversation = conversations.find(tag);
    return {
      kind,
      tag,
      title: shortened(conversation?.title ?? 'Holdall'),
      body: shortened(body),
      url: conversation ? `/c/${tag}` : '/',
      unread: conversations.countUnread(),
    };
  }

  #hasListeners(): boolean {
    return this.sender.subscriptions.all().length > 0;
  }
}

function tagOf({ conversationId, id }: Question): string {
  return conversationId ?? id;
}

/** Nothing for a run that goes on, or was stopped, steered or denied: whoever did that knows. */
function newsOf(run: LastingEvent[]): News | undefined {
  const ending = run.find((event) => event.type === 'run-ended');
  if (!ending || ending.outcome === 'stopped' || ending.outcome === 'steered') return undefined;
  if ('question' in ending) return { kind: 'question', body: wordsOf(ending.question.text) };
  if ('problem' in ending) return { kind: 'failed', body: ending.problem.message };
  if (ending.outcome === 'interrupted') {
    return { kind: 'failed', body: 'The server stopped before this job was done' };
  }
  // Only the run of a `!command` ends on a result.
  const last = run.findLast(({ type }) => type === 'reply' || type === 'tool-result');
  if (last?.type === 'tool-result' && last.isError) {
    const how = last.text.split('\n').findLast((line) => !line.startsWith('[')) ?? '';
    const body = `The command failed. ${how}`;
    return last.halted === 'denied' ? undefined : { kind: 'failed', body };
  }
  const reply = run.findLast((event) => event.type === 'reply')?.text ?? '';
  return { kind: 'done', body: wordsOf(reply) || 'Done' };
}

function wordsOf(markdown: string): string {
  return withoutMarks(markdown.slice(0, 16 * MOST_CHARS)).trim();
}

function shortened(text: string): string {
  const chars = [...text.slice(0, 4 * MOST_CHARS).replace(/\s+/g, ' ')];
  return chars.slice(0, MOST_CHARS).join('') + (chars.length > MOST_CHARS ? '…' : '');
}
