export const droppedFolderTables = `
  -- The folder's own version, once it is made.
  ALTER TABLE dropped_folders ADD COLUMN version TEXT;
  -- How many files its sender said were coming, and when.
  ALTER TABLE dropped_folders ADD COLUMN files INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE dropped_folders ADD COLUMN noted_at INTEGER NOT NULL DEFAULT 0;
`;
