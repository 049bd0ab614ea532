export const findingTables = `
-- What the checks found in an Office file that a turn wrote, as of the last step that wrote it.
CREATE TABLE findings (
  run_id TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
  path TEXT NOT NULL,
  found TEXT NOT NULL,
  PRIMARY KEY (run_id, path)
) STRICT;
`;
