import type { Logger } from 'pino';
import { eventOf } from '#protocol/chat-events';
import type { Models } from '../../models/models';
import { BackgroundJobs } from '../../storage/background-jobs';
import type { Spending } from '../spending';
import type { ConversationList } from './conversation-list';
import type { Records } from './records';
import { titleIn, TITLE_INSTRUCTIONS } from './title';

const OPENING_ENTRIES = 200;
const QUOTED_CHARS = 600;
const PATIENCE_MS = 60_000;

/**
 * Asks the model for a title once it has answered. Asking sooner would hold up the answer on a
 * local server, which takes one request at a time.
 */
export class Titler {
  readonly #jobs: BackgroundJobs;

  constructor(
    private readonly records: Records,
    private readonly list: ConversationList,
    private readonly models: Models,
    private readonly spending: Spending,
    private readonly logger: Logger,
  ) {
    this.#jobs = new BackgroundJobs(logger);
    records.log.appended.on(({ conversationId, entry }) => {
      const event = eventOf(entry);
      if (event.type !== 'run-ended' || event.outcome !== 'done') return;
      void this.#jobs.run('title a conversation', (signal) =>
        this.#title(conversationId, event.runId, signal),
      );
    });
  }

  close(): Promise<void> {
    return this.#jobs.close();
  }

  async #title(id: string, runId: string, closing: AbortSignal): Promise<void> {
    const { conversations } = this.records;
    if (closing.aborted || !conversations.wantsTitle(id)) return;
    const kept = conversations.modelOf(id);
    const model = kept.modelUrl ? this.models.answering(kept)?.model : undefined;
    const text = this.#openingOf(id);
    if (!model || !text) return;
    const signal = AbortSignal.any([closing, AbortSignal.timeout(PATIENCE_MS)]);
    const reply = await this.spending
      .meter(model, id, runId)
      .then((meter) => {
        meter.assertAffordable();
        return model.respond(
          { system: TITLE_INSTRUCTIONS, tools: [], messages: [{ role: 'user', text }] },
          { signal, onUsage: meter.add, onEvent: () => {} },
        );
      })
      .catch((err: unknown) => this.logger.debug({ err }, 'The model gave no title'));
    const title = reply?.finish === 'complete' ? titleIn(reply.message.text) : undefined;
    if (title && conversations.offerTitle(id, title)) this.list.announce(id);
  }

  /** The first message that the model answered, and its answer. A `!command` is not shown to it. */
  #openingOf(id: string): string | undefined {
    const events = this.records.log.read(id, 0, OPENING_ENTRIES).map(eventOf);
    const run = events.find((event) => event.type === 'run-started' && event.model);
    if (run?.type !== 'run-started') return undefined;
    let [asked, answered] = ['', ''];
    for (const event of events) {
      if (event.type === 'reply' && event.runId === run.runId) answered = event.text || answered;
      if (event.type === 'message' && event.messageId === run.messageId) {
        asked = [event.text, ...event.attachments.map(({ name }) => name)].join('\n');
      }
    }
    return `User: ${startOf(asked)}\n\nAssistant: ${startOf(answered)}`;
  }
}

function startOf(text: string): string {
  return text
    .trim()
    .slice(0, QUOTED_CHARS)
    .replace(/\p{Cs}/gu, '');
}
