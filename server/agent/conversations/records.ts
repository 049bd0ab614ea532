import type { Database } from '../../storage/sqlite';
import { ConversationTable } from './conversation-table';
import { ChatLog } from './log';
import { MessageTable } from './message-table';
import { RunTable } from './run-table';
import { Transcript } from './transcript';

/** All that is stored about conversations. */
export interface Records {
  conversations: ConversationTable;
  messages: MessageTable;
  runs: RunTable;
  log: ChatLog;
  transcriptOf: (conversationId: string) => Transcript;
  atomically: (change: () => void) => void;
}

export function openRecords(database: Database): Records {
  return {
    conversations: new ConversationTable(database),
    messages: new MessageTable(database),
    runs: new RunTable(database),
    log: new ChatLog(database),
    transcriptOf: (conversationId) => new Transcript(database, conversationId),
    atomically: (change) => database.transaction(change)(),
  };
}
