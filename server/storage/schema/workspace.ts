export const workspaceTables = `
CREATE TABLE redirects (path TEXT PRIMARY KEY, target TEXT NOT NULL) STRICT;

CREATE TABLE trash (
  id TEXT PRIMARY KEY,
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  size INTEGER NOT NULL,
  version TEXT NOT NULL,
  reason TEXT NOT NULL,
  deleted_at INTEGER NOT NULL
) STRICT;

CREATE TABLE turns (
  run_id TEXT PRIMARY KEY,
  started_at INTEGER NOT NULL,
  -- Tools at work. Above zero at start, it marks a turn that a crash cut short.
  busy INTEGER NOT NULL DEFAULT 0,
  -- What the latest undo left as it was, as JSON.
  skipped TEXT
) STRICT;

CREATE TABLE turn_changes (
  run_id TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
  path TEXT NOT NULL,
  before TEXT,
  after TEXT,
  uncertain INTEGER NOT NULL,
  undone TEXT,
  PRIMARY KEY (run_id, path)
) STRICT, WITHOUT ROWID;
`;
