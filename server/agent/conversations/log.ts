import {
  eventOf,
  type ChatEvent,
  type LastingEvent,
  type TransientEvent,
} from '#protocol/chat-events';
import type { LogEntry } from '#protocol/conversations';
import { Emitter } from '#protocol/emitter';
import type { Database } from '../../storage/sqlite';

export interface Appended {
  conversationId: string;
  entry: LogEntry;
}

const SUPERSEDING = new Set<ChatEvent['type']>([
  'reply',
  'tool-result',
  'compacted',
  'waiting',
  'run-ended',
]);
/** More numbers than one step of a run can stream. */
const CRASH_GAP = 10_000_000;
/** A command may print for hours, and a device that joins needs only the end. */
const KEPT_OUTPUT = { chars: 20_000, entries: 500 };

/** Each conversation's numbered log (C3). Transient entries live in memory, between the others. */
export class ChatLog {
  readonly appended = new Emitter<Appended>();
  readonly #transient = new Map<string, LogEntry[]>();

  constructor(private readonly database: Database) {}

  /** `alongside` commits with the entries or not at all. Nobody hears of them before that. */
  append(
    conversationId: string,
    events: LastingEvent | LastingEvent[],
    alongside?: () => void,
  ): void {
    const entries = this.database.transaction(() => {
      alongside?.();
      return [events].flat().map((event) => this.#insert(conversationId, event));
    })();
    for (const entry of entries) {
      if (SUPERSEDING.has(entry.event.type)) this.#transient.delete(conversationId);
      this.appended.emit({ conversationId, entry });
    }
  }

  stream(conversationId: string, event: TransientEvent): void {
    const entry = { seq: this.#nextSeq(conversationId), at: Date.now(), transient: true, event };
    const entries = SUPERSEDING.has(event.type) ? [] : (this.#transient.get(conversationId) ?? []);
    entries.push(entry);
    this.#transient.set(
      conversationId,
      event.type === 'tool-output' ? withoutOldOutput(entries) : entries,
    );
    this.appended.emit({ conversationId, entry });
  }

  /** Oldest first, with the transient entries that still stand. */
  read(
    conversationId: string,
    afterSeq: number,
    limit: number,
    afterStreamed = afterSeq,
  ): LogEntry[] {
    const lasting = this.database
      .prepare<[string, number, number], { seq: number; at: number; event: string }>(
        'SELECT seq, at, event FROM chat_log WHERE conversation_id = ? AND seq > ? ORDER BY seq LIMIT ?',
      )
      .all(conversationId, afterSeq, limit)
      .map((row) => ({ ...row, event: JSON.parse(row.event) as LastingEvent }));
    const transient = this.#transient.get(conversationId)?.filter(({ seq }) => seq > afterStreamed);
    return [...lasting, ...(transient ?? [])].sort((a, b) => a.seq - b.seq).slice(0, limit);
  }

  /** The lasting events of the conversation's latest run, and whatever came between them. */
  sinceLastRunStarted(conversationId: string): LastingEvent[] {
    const events: LastingEvent[] = [];
    const newestFirst = this.database
      .prepare<[string], string>(
        'SELECT event FROM chat_log WHERE conversation_id = ? ORDER BY seq DESC',
      )
      .pluck();
    for (const json of newestFirst.iterate(conversationId)) {
      const event = JSON.parse(json) as LastingEvent;
      if (event.type === 'run-started') break;
      events.push(event);
    }
    return events.reverse();
  }

  /** A crash forgets the transient entries, but a client's cursor may be at one of their numbers. */
  skipLostNumbers(conversationId: string): void {
    this.database
      .prepare('UPDATE conversations SET last_seq = last_seq + ? WHERE id = ?')
      .run(CRASH_GAP, conversationId);
  }

  #insert(conversationId: string, event: LastingEvent): LogEntry & { event: LastingEvent } {
    const [seq, at] = [this.#nextSeq(conversationId), Date.now()];
    this.database
      .prepare('INSERT INTO chat_log VALUES (?, ?, ?, ?)')
      .run(conversationId, seq, at, JSON.stringify(event));
    // Whoever stopped or steered a run knows that it ended.
    const isNews = event.type === 'run-ended' && !['stopped', 'steered'].includes(event.outcome);
    this.database
      .prepare(
        `UPDATE conversations SET last_seq = ?, updated_at = ?, unread_seq = coalesce(?, unread_seq),
         quiet = 0 WHERE id = ?`,
      )
      .run(seq, at, isNews ? seq : null, conversationId);
    return { seq, at, event };
  }

  #nextSeq(conversationId: string): number {
    const lasting = this.database
      .prepare<[string], number>('SELECT last_seq FROM conversations WHERE id = ?')
      .pluck()
      .get(conversationId);
    return Math.max(lasting ?? 0, this.#transient.get(conversationId)?.at(-1)?.seq ?? 0) + 1;
  }
}

function withoutOldOutput(entries: LogEntry[]): LogEntry[] {
  const room = { ...KEPT_OUTPUT };
  const isKept = (entry: LogEntry): boolean => {
    const event = eventOf(entry);
    if (event.type !== 'tool-output') return true;
    const fits = room.chars > 0 && room.entries-- > 0;
    room.chars -= event.text.length;
    return fits;
  };
  return entries.toReversed().filter(isKept).reverse();
}
