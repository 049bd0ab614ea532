/** A passage's id is its source's id times this, plus its number. Number 0 is the source's name. */
export const SPAN = 2 ** 20;
/** The source at the key ?1, and those below it. The empty key is above all. */
export const WITHIN = `(key = ?1 OR (key > iif(?1 = '', '', ?1 || '/') AND key < iif(?1 = '', x'', ?1 || '0')))`;

export const TABLES = `
CREATE TABLE IF NOT EXISTS sources (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  folded_name TEXT NOT NULL,
  changed_at INTEGER NOT NULL,
  version TEXT NOT NULL,
  -- Rises whenever a reading that is under way will not do.
  revision INTEGER NOT NULL DEFAULT 0,
  -- The reading that it waits for, or null once it is read.
  stage TEXT DEFAULT 'quick',
  rests_until INTEGER NOT NULL DEFAULT 0,
  bookmark TEXT,
  -- Why some of its text is missing, and how many readings failed where another may not.
  problem TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  passages INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS sources_to_read ON sources (stage, rests_until, changed_at DESC)
  WHERE stage IS NOT NULL;
CREATE INDEX IF NOT EXISTS sources_with_problems ON sources (changed_at) WHERE problem IS NOT NULL;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value ANY) STRICT;
CREATE INDEX IF NOT EXISTS sources_by_name ON sources (folded_name);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, passage TEXT NOT NULL) STRICT;
-- It is given words that are folded and split already, which the ascii tokenizer leaves as they are.
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
  text, content = '', contentless_delete = 1, tokenize = 'ascii'
);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab (words, row);`;
