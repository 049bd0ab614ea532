export const uploadEffectTables = `
  -- 0 while the outcome is only what an edit is about to make.
  ALTER TABLE receipts ADD COLUMN is_done INTEGER NOT NULL DEFAULT 1;

  -- The version of the folder that takes its files: another than the first, if that was deleted.
  ALTER TABLE dropped_folders ADD COLUMN home TEXT;
  UPDATE dropped_folders SET home = version;
  CREATE INDEX dropped_folders_by_home ON dropped_folders (home);

  CREATE TABLE upload_effects (
    -- For a dropped folder itself, that folder's id.
    upload_id TEXT NOT NULL,
    drop_id TEXT,
    version TEXT NOT NULL,
    effect TEXT NOT NULL,
    is_withdrawn INTEGER NOT NULL,
    UNIQUE (upload_id, version)
  ) STRICT;
  CREATE INDEX upload_effects_by_version ON upload_effects (version);
  CREATE INDEX upload_effects_by_drop ON upload_effects (drop_id);

  -- Where several drops shared a folder, it is not known whose each file is.
  INSERT INTO upload_effects
  SELECT id, (SELECT max(id) FROM dropped_folders WHERE home = landed ->> 'folderVersion'
              HAVING count(*) = 1), landed ->> 'version', landed, 0
  FROM finished_uploads WHERE landed ->> 'version' <> '' ORDER BY landed ->> 'isNew' DESC;
`;
