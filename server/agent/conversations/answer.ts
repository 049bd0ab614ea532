import { eventOf, type ChatEvent, type RunEnding } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import { Agent } from '../agent';

interface Progress {
  runId: string;
  /** The last reply, or the output of a `!command`. */
  text: string;
  /** What the run created or changed. */
  files: string[];
}

export type Answer = Progress & RunEnding;

const ENTRIES_AT_ONCE = 500;

/** Follows one message through its conversation's log, for a caller that wants only the result. */
export class AnswerReader {
  #seq = 0;
  #state: 'unsent' | 'standing' | 'removed' = 'unsent';
  readonly #earlierMessages = new Set<string>();
  #run: (Progress & { isCommand: boolean }) | undefined;
  #ending: RunEnding | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly conversationId: string,
    private readonly messageId: string,
  ) {}

  wasSent(): boolean {
    this.#catchUp();
    return this.#state !== 'unsent';
  }

  /** Resolves when the message's latest run has ended, which it may have long ago. */
  async answer(signal: AbortSignal): Promise<Answer> {
    let wake = (): void => undefined;
    signal.addEventListener('abort', () => wake(), { once: true });
    const subscriptions = [
      this.agent.appended.on(({ entry }) => entry.transient || wake()),
      // Deleting a conversation appends nothing.
      this.agent.conversations.changed.on(() => wake()),
    ];
    try {
      for (;;) {
        signal.throwIfAborted();
        this.#catchUp();
        if (this.#run && this.#ending) {
          const { runId, text, files } = this.#run;
          return { runId, ...this.#ending, text, files };
        }
        if (this.#state !== 'standing' || this.agent.read(this.conversationId, 0, 1).length === 0) {
          throw new HoldallError('not-found', 'The message was removed before it had an answer');
        }
        await new Promise<void>((resolve) => (wake = resolve));
      }
    } finally {
      for (const unsubscribe of subscriptions) unsubscribe();
    }
  }

  #catchUp(): void {
    for (let isBehind = true; isBehind;) {
      const entries = this.agent.read(this.conversationId, this.#seq, ENTRIES_AT_ONCE);
      for (const entry of entries) this.#take(eventOf(entry));
      this.#seq = entries.at(-1)?.seq ?? this.#seq;
      isBehind = entries.length === ENTRIES_AT_ONCE;
    }
  }

  #take(event: ChatEvent): void {
    if (event.type === 'message') {
      if (this.#state === 'unsent') this.#earlierMessages.add(event.messageId);
      else if (this.#earlierMessages.has(event.replaces ?? '')) this.#state = 'removed';
    }
    if ('messageId' in event && event.messageId === this.messageId) {
      if (event.type === 'message') this.#state = 'standing';
      if (event.type === 'message-withdrawn') this.#state = 'removed';
      if (event.type === 'run-started') {
        this.#run = { runId: event.runId, text: '', files: [], isCommand: !event.model };
        this.#ending = undefined;
      }
    }
    const run = this.#run;
    if (!run || !('runId' in event) || event.runId !== run.runId) return;
    if (event.type === 'reply' && event.text.trim()) run.text = event.text;
    if (event.type === 'tool-result' && run.isCommand) run.text = event.text;
    if (event.type === 'turn-changes') {
      const kept = event.changes.changes.filter(
        (each) => each.change !== 'deleted' && !each.contested,
      );
      run.files = kept.filter(({ kind }) => kind === 'file').map(({ path }) => path);
    }
    if (event.type === 'run-ended') {
      const { type: _type, runId: _runId, ...ending } = event;
      this.#ending = ending;
    }
  }
}
