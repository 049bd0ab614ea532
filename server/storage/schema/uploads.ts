export const uploadsTables = `
  CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    synced_bytes INTEGER NOT NULL,
    touched_at INTEGER NOT NULL,
    -- JSON, set from just before the file is given its name until that is recorded.
    intent TEXT
  ) STRICT;

  CREATE TABLE staged_blocks (
    upload_id TEXT NOT NULL REFERENCES uploads ON DELETE CASCADE,
    block INTEGER NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (upload_id, block)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX staged_blocks_by_hash ON staged_blocks (hash);

  -- Never pruned: a device may ask again after any time offline. NULL stands for a cancel.
  CREATE TABLE finished_uploads (id TEXT PRIMARY KEY, landed TEXT) STRICT, WITHOUT ROWID;
  CREATE TABLE receipts (id TEXT PRIMARY KEY, outcome TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE dropped_folders (id TEXT PRIMARY KEY, path TEXT NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE files (
    id TEXT PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    hash TEXT NOT NULL,
    version TEXT NOT NULL
  ) STRICT;
  CREATE INDEX files_by_hash ON files (hash);

  CREATE TABLE file_blocks (
    file_id TEXT NOT NULL REFERENCES files ON DELETE CASCADE,
    block INTEGER NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (file_id, block)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX file_blocks_by_hash ON file_blocks (hash);

  CREATE TABLE inbox (file_id TEXT NOT NULL UNIQUE REFERENCES files ON DELETE CASCADE) STRICT;
`;
