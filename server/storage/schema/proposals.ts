export const proposalTables = `
CREATE TABLE proposal_subjects (
  name TEXT PRIMARY KEY,
  accepted TEXT NOT NULL,
  seen TEXT NOT NULL,
  -- Somebody other than the owner may have changed it since it was seen.
  is_guarded INTEGER NOT NULL
) STRICT;
CREATE TABLE unaccepted_contents (hash TEXT PRIMARY KEY) STRICT;
`;
