// Secrets are stored as SHA-256 alone, so a copy of the database lets nobody in.
export const accessTables = `
CREATE TABLE credentials (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  secret_hash TEXT NOT NULL UNIQUE,
  created_at INTEGER NOT NULL,
  last_seen_at INTEGER
) STRICT;

CREATE TABLE sign_in_codes (
  link_hash TEXT PRIMARY KEY,
  typed_hash TEXT,
  issued_by TEXT REFERENCES credentials (id) ON DELETE CASCADE,
  expires_at INTEGER NOT NULL
) STRICT;
`;
