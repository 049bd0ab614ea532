import { eventOf } from '#protocol/chat-events';
import { chipsOfEntry } from '$lib/sync/uploads/chip-records';
import type { Appended } from '../../../server/agent/conversations/log';
import type { Tab } from '../world/tab';
import type { Referee } from './referee';
import { isUnwanted, type Upload } from './upload-rules';

interface SentMessage {
  /** Its device and conversation: the outbox keeps order within these. */
  lane: string;
  /** Its place in the outbox, once that is stored. */
  place?: number;
  uploads?: Upload[];
  isAccepted?: boolean;
  cancel?: 'asked' | 'granted';
  hasArrived?: boolean;
  wasRun?: boolean;
}

/** Messages are known by their text, which is never the same twice. */
export class ChatRules {
  readonly byText = new Map<string, SentMessage>();
  readonly #textOf = new Map<string, string>();
  readonly #lastPlace = new Map<string, number>();
  #places = 0;

  constructor(private readonly referee: Referee) {}

  get isIdle() {
    return [...this.byText.values()].every(({ hasArrived, wasRun }) => !hasArrived || wasRun);
  }

  seeLedger(tab: Tab) {
    const { ledger } = tab.engine!.deps;
    for (const { id, operation } of ledger.rows('outbox').values()) {
      const message = operation.type === 'send-message' && this.byText.get(operation.text);
      if (!message || message.uploads) continue;
      const chipIds = chipsOfEntry(ledger, id).map((chip) => chip.id);
      message.uploads = this.referee.uploads.ofChips(tab, chipIds);
      if (ledger.isStored('outbox', id)) message.place = ++this.#places;
    }
  }

  seeEntry({ entry }: Appended) {
    const { referee } = this;
    const event = eventOf(entry);
    if (event.type === 'run-started') {
      const text = this.#textOf.get(event.messageId)!;
      referee.require(!this.byText.get(text)!.wasRun, `C1 the agent got "${text}" twice`);
      this.byText.get(text)!.wasRun = true;
    }
    if (event.type !== 'message') return;
    const { text, attachments } = event;
    const message = this.byText.get(text)!;
    this.#textOf.set(event.messageId, text);
    referee.count(attachments.length > 0 ? 'messages with files' : 'messages without files');
    referee.require(!message.hasArrived, `C1 "${text}" arrived twice`);
    message.hasArrived = true;

    for (const upload of message.uploads!.filter((upload) => !isUnwanted(upload))) {
      const { landed, path } = upload;
      const isAttached = attachments.some(({ hash, version }) =>
        landed?.folder ? version === landed.folderVersion : hash === landed?.hash,
      );
      referee.require(landed && isAttached, `C1 "${text}" arrived without ${path}`);
    }
    if (!message.place) return;
    const isInOrder = message.place > (this.#lastPlace.get(message.lane) ?? 0);
    referee.require(isInOrder, `C5 "${text}" was overtaken`);
    this.#lastPlace.set(message.lane, message.place);
  }

  checkEnd() {
    for (const [text, { isAccepted, cancel, hasArrived }] of this.byText) {
      this.referee.require(hasArrived || !isAccepted || cancel, `C1 "${text}" is lost`);
      this.referee.require(!hasArrived || cancel !== 'granted', `C1 "${text}" was cancelled`);
    }
  }
}
