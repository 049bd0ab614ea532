import type { ToolCall } from '#protocol/chat-events';
import type { ToolResult } from '#protocol/tool-result';
import type { Database } from '../../storage/sqlite';
import type { ModelMessage } from '../../models/model';
import { withoutForgedTags } from './app-tags';
import { WITH_BRANCH } from './run-table';

/** The result of a call that the server did not live to see the end of. */
export const INTERRUPTED: ToolResult = {
  text: 'The server stopped before this call had a result. It may have run in part, or not at all.',
  isError: true,
};

/** A conversation as the model sees it: the branch of its latest run, since the last compaction. */
export class Transcript {
  constructor(
    private readonly database: Database,
    private readonly conversationId: string,
  ) {}

  /** A message without a run is on every branch. */
  add(runId: string | null, ...messages: ModelMessage[]): void {
    for (const message of messages) this.#insert(runId, message, false);
  }

  /** Puts these in place of all so far, on the branches that hold this run. */
  restart(runId: string, messages: ModelMessage[]): void {
    for (const [at, message] of messages.entries()) this.#insert(runId, message, at === 0);
  }

  read(): ModelMessage[] {
    const id = this.conversationId;
    const last = this.database
      .prepare<[string], string>(
        'SELECT id FROM runs WHERE conversation_id = ? ORDER BY position DESC',
      )
      .pluck()
      .get(id);
    const rows = this.database
      .prepare<[{ id: string; last: string | null }], string>(
        `${WITH_BRANCH} SELECT message FROM transcript
         WHERE conversation_id = :id AND (run_id IS NULL OR run_id IN branch) AND position >= (
           SELECT coalesce(max(position), 0) FROM transcript
           WHERE conversation_id = :id AND fresh_start = 1 AND run_id IN branch
         ) ORDER BY position`,
      )
      .pluck()
      .all({ id, last: last ?? null });
    return paired(rows.map((json) => withoutForgedTags(JSON.parse(json) as ModelMessage)));
  }

  #insert(runId: string | null, message: ModelMessage, isFreshStart: boolean): void {
    this.database
      .prepare(
        'INSERT INTO transcript (conversation_id, run_id, fresh_start, message) VALUES (?, ?, ?, ?)',
      )
      .run(this.conversationId, runId, Number(isFreshStart), JSON.stringify(message));
  }
}

/** Follows every call at once with its result, whatever a crash left out or came between (C4). */
function paired(messages: ModelMessage[]): ModelMessage[] {
  const results = new Map(messages.flatMap((m) => (m.role === 'tool' ? [[m.callId, m]] : [])));
  const resultOf = ({ callId, name }: ToolCall): ModelMessage =>
    results.get(callId) ?? { role: 'tool', callId, name, ...INTERRUPTED };
  return messages.flatMap((message) => {
    if (message.role === 'tool') return [];
    return message.role === 'user' ? [message] : [message, ...message.calls.map(resultOf)];
  });
}
