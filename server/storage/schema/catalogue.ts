const FOLDER = `rtrim(rtrim(path, replace(path, '/', '')), '/')`;
const NAME = `substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)`;

export const catalogueTables = `
CREATE TABLE catalogue (
  id TEXT PRIMARY KEY,
  folder TEXT NOT NULL,
  name TEXT NOT NULL,
  -- The name as a search compares it.
  key TEXT NOT NULL,
  state TEXT NOT NULL,
  path TEXT AS (iif(folder = '', name, folder || '/' || name)),
  version TEXT AS (state ->> 'version'),
  hash TEXT AS (state ->> 'hash'),
  UNIQUE (folder, name)
) STRICT;
CREATE INDEX catalogue_by_version ON catalogue (version);
CREATE INDEX catalogue_by_hash ON catalogue (hash);

-- The first scan fills in the rest of each state.
INSERT INTO catalogue
  SELECT id, ${FOLDER}, ${NAME}, lower(${NAME}), json_object('kind', 'file', 'version', version,
    'changedAt', 0, 'size', max(size, 0), 'mode', 420, 'hash', substr(hash, 8))
  FROM files;

CREATE TABLE catalogue_blocks (
  file_id TEXT NOT NULL REFERENCES catalogue ON DELETE CASCADE,
  block INTEGER NOT NULL,
  hash TEXT NOT NULL,
  PRIMARY KEY (file_id, block)
) STRICT, WITHOUT ROWID;
INSERT INTO catalogue_blocks SELECT * FROM file_blocks;
CREATE INDEX catalogue_blocks_by_hash ON catalogue_blocks (hash);
CREATE TRIGGER catalogue_rehashed AFTER UPDATE OF state ON catalogue WHEN new.hash IS NOT old.hash
  BEGIN DELETE FROM catalogue_blocks WHERE file_id = new.id; END;

ALTER TABLE inbox RENAME TO old_inbox;
CREATE TABLE inbox (file_id TEXT NOT NULL UNIQUE REFERENCES catalogue ON DELETE CASCADE) STRICT;
INSERT INTO inbox SELECT file_id FROM old_inbox ORDER BY rowid;

-- What an upload was called before it took a duplicate's name, until that name is used again.
CREATE TABLE old_names (
  path TEXT PRIMARY KEY,
  file_id TEXT NOT NULL REFERENCES catalogue ON DELETE CASCADE
) STRICT;
CREATE INDEX old_names_by_file ON old_names (file_id);
INSERT INTO old_names SELECT redirects.path, id FROM redirects JOIN files ON files.path = target;
CREATE TRIGGER catalogue_named AFTER INSERT ON catalogue
  BEGIN DELETE FROM old_names WHERE path = new.path; END;
CREATE TRIGGER catalogue_renamed AFTER UPDATE OF name ON catalogue
  BEGIN DELETE FROM old_names WHERE path = new.path; END;

DROP TABLE old_inbox;
DROP TABLE redirects;
DROP TABLE file_blocks;
DROP TABLE files;

-- Set on the one row that tells of a change, where a move or a contested change has several.
ALTER TABLE history ADD COLUMN file_id TEXT;
-- The row is of a folder that moved with all that it held, none of which has a row for that.
ALTER TABLE history ADD COLUMN is_whole INTEGER NOT NULL DEFAULT 0;
CREATE INDEX history_whole_moves ON history (id) WHERE is_whole;
-- The oldest cursor that the feed can serve. No row until the whole workspace has been seen.
CREATE TABLE feed_start (id INTEGER PRIMARY KEY CHECK (id = 1), cursor INTEGER NOT NULL) STRICT;

-- An undo has begun and not ended.
ALTER TABLE turns ADD COLUMN is_undoing INTEGER NOT NULL DEFAULT 0;
UPDATE turns SET is_undoing = 1, skipped = NULL WHERE skipped = 'null';
`;
