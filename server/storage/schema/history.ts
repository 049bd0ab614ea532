export const historyTables = `
-- A turn is whatever can be undone as one: a run or a call over MCP. An undo gets a row too.
ALTER TABLE turns ADD COLUMN author TEXT NOT NULL DEFAULT 'agent';
ALTER TABLE turns ADD COLUMN label TEXT;

-- Every change that was seen, in order. The rows of one step were found in one look at the disk.
CREATE TABLE history (
  id INTEGER PRIMARY KEY,
  step INTEGER NOT NULL,
  at INTEGER NOT NULL,
  author TEXT NOT NULL,
  run_id TEXT REFERENCES turns ON DELETE CASCADE,
  path TEXT NOT NULL,
  before TEXT,
  after TEXT,
  moved_to TEXT,
  uncertain INTEGER NOT NULL,
  undone TEXT
) STRICT;
CREATE INDEX history_by_path ON history (path);
CREATE INDEX history_by_run ON history (run_id) WHERE run_id NOTNULL;
CREATE INDEX history_moves ON history (moved_to) WHERE moved_to NOTNULL;
CREATE INDEX trash_by_path ON trash (path);

INSERT INTO history (step, at, author, run_id, path, before, after, uncertain, undone)
  SELECT turns.rowid, started_at, 'agent', run_id, path, before, after, uncertain, undone
  FROM turn_changes JOIN turns USING (run_id) ORDER BY turns.rowid, path;
DROP TABLE turn_changes;
`;
