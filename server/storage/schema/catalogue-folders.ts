const FORGET_OLD_NAME =
  'BEGIN DELETE FROM old_names WHERE path = (SELECT path FROM entries WHERE id = new.id); END';
const FORGET_EMPTY_FOLDER = `WHEN old.folder != '' AND NOT EXISTS (SELECT 1 FROM catalogue WHERE folder = old.folder)
  BEGIN DELETE FROM folders WHERE id = old.folder; END`;

export const catalogueFolders = `
-- The path of each folder that holds anything. The catalogue's "folder" is an id in here, so that
-- renaming a folder rewrites no row of its files. The top's id is empty, as is its path.
CREATE TABLE folders (id TEXT PRIMARY KEY, folder TEXT NOT NULL UNIQUE) STRICT, WITHOUT ROWID;
INSERT INTO folders SELECT folder, folder FROM catalogue UNION VALUES ('', '');

DROP TRIGGER catalogue_named;
DROP TRIGGER catalogue_renamed;
ALTER TABLE catalogue DROP COLUMN path;
CREATE VIEW entries AS
  SELECT catalogue.id, folders.folder, name, key, state, version, hash,
    iif(folders.folder = '', name, folders.folder || '/' || name) AS path
  FROM catalogue JOIN folders ON folders.id = catalogue.folder;

CREATE TRIGGER catalogue_named AFTER INSERT ON catalogue ${FORGET_OLD_NAME};
CREATE TRIGGER catalogue_renamed AFTER UPDATE OF name ON catalogue ${FORGET_OLD_NAME};
CREATE TRIGGER catalogue_removed AFTER DELETE ON catalogue ${FORGET_EMPTY_FOLDER};
CREATE TRIGGER catalogue_moved AFTER UPDATE OF folder ON catalogue ${FORGET_EMPTY_FOLDER};
`;
