import { expect, test } from 'vitest';
import { Effects } from '../../uploads/effects';
import { MIGRATIONS } from '../migrations';
import { openSqlite } from '../sqlite';

test('U10 what landed before the upgrade can be taken back, but not from a shared folder', () => {
  const database = openSqlite(':memory:');
  database.exec(MIGRATIONS.slice(0, 2).join('\n'));
  database.exec(`INSERT INTO dropped_folders (id, path, version)
    VALUES ('alone', 'temp/A', 'A'), ('first', 'temp/B', 'B'), ('update', 'temp/B', 'B')`);
  const finish = database.prepare('INSERT INTO finished_uploads VALUES (?, ?)');
  finish.run('1', JSON.stringify({ version: 'a', isNew: true, folderVersion: 'A' }));
  finish.run('2', JSON.stringify({ version: 'b', isNew: false, folderVersion: 'B' }));
  finish.run('3', JSON.stringify({ version: 'b', isNew: true, folderVersion: 'B' }));
  finish.run('cancelled', null);
  database.exec(MIGRATIONS[2]!);

  const effects = new Effects(database);
  expect(effects.withdraw(['alone', 'first'])).toEqual(new Set(['a']));
  expect(effects.on('b')).toMatchObject([{ isNew: false }, { isNew: true }]);
});
