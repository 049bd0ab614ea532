export const agentTables = `
-- A deleted conversation leaves its row, so that its log's numbers never start again.
CREATE TABLE conversations (
  id TEXT PRIMARY KEY,
  title TEXT NOT NULL,
  updated_at INTEGER NOT NULL,
  last_seq INTEGER NOT NULL DEFAULT 0,
  deleted INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE chat_operations (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- What people see. Rows are only ever added.
CREATE TABLE chat_log (
  conversation_id TEXT NOT NULL REFERENCES conversations,
  seq INTEGER NOT NULL,
  at INTEGER NOT NULL,
  event TEXT NOT NULL,
  PRIMARY KEY (conversation_id, seq)
) STRICT;

-- The messages that still stand. One is queued until it has a run.
CREATE TABLE chat_messages (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  conversation_id TEXT NOT NULL REFERENCES conversations,
  text TEXT NOT NULL,
  attachments TEXT NOT NULL,
  queued INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX chat_messages_by_conversation ON chat_messages (conversation_id, queued);

-- message_id is null once an edit or a retry has discarded the run, which can still be undone.
CREATE TABLE runs (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  conversation_id TEXT NOT NULL REFERENCES conversations,
  message_id TEXT,
  outcome TEXT,
  changed_paths TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE INDEX runs_by_conversation ON runs (conversation_id);
CREATE INDEX runs_by_message ON runs (message_id);

-- What the model sees, from the last fresh start on. A row goes when its run is discarded.
CREATE TABLE transcript (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  conversation_id TEXT NOT NULL REFERENCES conversations,
  run_id TEXT,
  fresh_start INTEGER NOT NULL DEFAULT 0,
  message TEXT NOT NULL
) STRICT;
CREATE INDEX transcript_by_conversation ON transcript (conversation_id, fresh_start);
CREATE INDEX transcript_by_run ON transcript (run_id);
`;
