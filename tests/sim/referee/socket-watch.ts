import type { ClientMessage, ServerMessage } from '#protocol/messages';
import type { Operation } from '#protocol/operations';
import type { Referee } from './referee';

/** By life of the server, the highest epoch that it has had from each device. */
const epochs = new WeakMap<object, Map<string, number>>();
const ROUTINE = ['hello', 'welcome', 'policy', 'heartbeat', 'taken', 'notice'];
const CHAT_FEED = ['conversations', 'entries', 'follow'];

/** Reads one socket at the server's end, and judges each reply at the moment it is given. */
export class SocketWatch {
  readonly #streams = new Map<number, { id: string; isStale: boolean; isAnswered?: boolean }>();
  readonly #operations = new Map<string, { operation: Operation; isStale: boolean }>();
  #isCorrupting = false;

  constructor(
    private readonly referee: Referee,
    private readonly name: string,
  ) {}

  seeFlippedBit() {
    this.#isCorrupting = true;
    for (const { id } of this.#streams.values()) this.referee.uploads.noteDamage(id);
  }

  seeRequest(message: ClientMessage) {
    this.#tell('→', message);
    if (message.type === 'copy') this.referee.count('blocks copied');
    if (message.type === 'start') {
      this.#streams.set(message.stream, { id: message.id, isStale: this.#isStale(message) });
      if (this.#isCorrupting) this.referee.uploads.noteDamage(message.id);
    }
    if (message.type === 'apply') {
      this.#operations.set(message.id, { ...message, isStale: this.#isStale(message) });
    }
  }

  seeReply(message: ServerMessage) {
    const { referee } = this;
    this.#tell('←', message);
    const stream = 'stream' in message ? this.#streams.get(message.stream!) : undefined;
    const asked = 'id' in message ? this.#operations.get(message.id!) : undefined;
    if ((stream ?? asked)?.isStale) {
      referee.require(message.type === 'error', 'C6 a sender that was fenced off was served');
      referee.count('senders fenced off');
    }
    if (message.type === 'progress') {
      referee.uploads.seeProgress(stream!.id, message.offset, !stream!.isAnswered);
      stream!.isAnswered = true;
    }
    if (message.type === 'complete') referee.uploads.seeComplete(stream!.id, message);
    if (message.type === 'cancelled') referee.uploads.seeCancelled(message.ids);
    if (message.type === 'applied') referee.edits.seeApplied(asked!.operation, message.outcome);
    if (message.type === 'error') {
      referee.count(`error ${message.code}`);
      referee.require(message.code !== 'internal', message.message);
      if (asked) referee.edits.seeError(asked.operation, message.code);
    }
  }

  #isStale({ fence }: ClientMessage & { type: 'start' | 'apply' }) {
    if (!fence) return false;
    const { process } = this.referee.world.host;
    const highest = epochs.get(process) ?? new Map<string, number>();
    const isStale = fence.epoch < (highest.get(fence.device) ?? 0);
    if (!isStale) epochs.set(process, highest.set(fence.device, fence.epoch));
    return isStale;
  }

  #tell(direction: string, message: ClientMessage | ServerMessage) {
    if (ROUTINE.includes(message.type) || CHAT_FEED.includes(message.type)) return;
    this.referee.tell(`${this.name} ${direction} ${JSON.stringify(message)}`);
  }
}
