// Conversations written straight into a stopped server's database, for tests that need many.
import type { LastingEvent } from '#protocol/chat-events';
import { openDatabase } from '../../server/storage/database';

export interface PastChat {
  id: string;
  title?: string;
  at?: number;
  /** Each question with its answer. Turn `n` has the message `ID-mN` and the run `ID-rN`. */
  turns?: [string, string][];
}

export function storeChats(file: string, chats: PastChat[]) {
  const database = openDatabase(file);
  const list = database.prepare(
    'INSERT INTO conversations (id, title, updated_at, last_seq) VALUES (?, ?, ?, ?)',
  );
  const append = database.prepare('INSERT INTO chat_log VALUES (?, ?, ?, ?)');
  const keepMessage = database.prepare(
    `INSERT INTO chat_messages (id, conversation_id, text, attachments, queued) VALUES (?, ?, ?, '[]', 0)`,
  );
  const keepRun = database.prepare(
    `INSERT INTO runs (id, conversation_id, message_id, follows, outcome) VALUES (?, ?, ?, ?, 'done')`,
  );
  database.transaction(() => {
    for (const { id, title = id, at = Date.now(), turns = [['Hello', 'Hello.']] } of chats) {
      const events = turns.flatMap(([question, answer], n): LastingEvent[] => {
        const [messageId, runId] = [`${id}-m${n}`, `${id}-r${n}`];
        const follows = n > 0 ? `${id}-r${n - 1}` : null;
        return [
          { type: 'message', messageId, text: question, attachments: [] },
          { type: 'run-started', runId, messageId, cause: 'message', follows },
          { type: 'reply', runId, reasoning: '', text: answer, calls: [] },
          { type: 'run-ended', runId, outcome: 'done' },
        ];
      });
      list.run(id, title, at, events.length);
      for (const [n, [question]] of turns.entries()) {
        keepMessage.run(`${id}-m${n}`, id, question);
        keepRun.run(`${id}-r${n}`, id, `${id}-m${n}`, n > 0 ? `${id}-r${n - 1}` : null);
      }
      events.forEach((event, n) => append.run(id, n + 1, at, JSON.stringify(event)));
    }
  })();
  database.close();
}

/** An hour apart, and `chat-0` is the newest. */
export function manyChats(count: number): PastChat[] {
  const now = Date.now();
  return Array.from({ length: count }, (_, n) => ({
    id: `chat-${n}`,
    title: `An earlier conversation, number ${n}`,
    at: now - (n + 1) * 3_600_000,
  }));
}
