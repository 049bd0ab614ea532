export const projectTables = `
CREATE TABLE projects (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  -- Where the folder was last seen, and its id in the catalogue, which lasts through a rename.
  folder TEXT NOT NULL,
  folder_id TEXT
) STRICT;
ALTER TABLE conversations ADD COLUMN project_id TEXT;
CREATE INDEX conversations_by_project ON conversations (project_id) WHERE project_id NOTNULL;
`;
