export const routineTables = `
CREATE TABLE routines (id TEXT PRIMARY KEY, routine TEXT NOT NULL) STRICT;

-- A run's id is also that of its conversation and of its message.
CREATE TABLE routine_runs (
  position INTEGER PRIMARY KEY,
  run TEXT NOT NULL,
  id TEXT AS (run ->> 'conversationId') UNIQUE,
  routine_id TEXT AS (run ->> 'routineId'),
  run_id TEXT AS (run ->> 'runId'),
  outcome TEXT AS (run ->> 'outcome')
) STRICT;
CREATE INDEX routine_runs_by_routine ON routine_runs (routine_id);
CREATE INDEX routine_runs_by_run ON routine_runs (run_id);
CREATE INDEX routine_runs_open ON routine_runs (outcome) WHERE outcome ISNULL;

-- Every file that a folder rule has seen. One that waits for a run has a chain: the routines
-- whose runs led to it.
CREATE TABLE routine_files (
  routine_id TEXT NOT NULL REFERENCES routines ON DELETE CASCADE,
  file_id TEXT NOT NULL REFERENCES catalogue ON DELETE CASCADE,
  -- Null while it is left alone for having been there before the rule.
  seen_at INTEGER,
  chain TEXT,
  UNIQUE (file_id, routine_id)
) STRICT;
CREATE INDEX routine_files_waiting ON routine_files (routine_id) WHERE chain NOTNULL;
CREATE TABLE routine_cursor (id INTEGER PRIMARY KEY CHECK (id = 1), cursor INTEGER NOT NULL) STRICT;

-- What the agent has asked for with a tool, until the owner answers.
CREATE TABLE offers (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  subject TEXT NOT NULL UNIQUE,
  conversation_id TEXT,
  payload TEXT NOT NULL
) STRICT;

-- A routine's run had nothing to report, so lists leave the conversation out.
ALTER TABLE conversations ADD COLUMN quiet INTEGER NOT NULL DEFAULT 0;
`;
