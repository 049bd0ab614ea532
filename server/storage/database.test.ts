import { copyFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../tests/support/core-deps';
import { openDatabase } from './database';

const PAGE = 4096;

function usedDatabase(sql = '') {
  const path = join(scratchFolder(), 'holdall.db');
  const database = openDatabase(path);
  database.prepare('INSERT INTO settings VALUES (?, ?)').run('long', 'x'.repeat(20 * PAGE));
  database.exec(sql);
  database.close();
  return path;
}

function overwrite(path: string, from: number, length: number) {
  writeFileSync(path, readFileSync(path).fill(0xaa, from, from + length));
}

test.each([
  ['a ruined header', (path: string) => overwrite(path, 0, 100)],
  ['a ruined page', (path: string) => overwrite(path, 2 * PAGE, PAGE)],
  ['a missing end', (path: string) => truncateSync(path, 3 * PAGE)],
  ['no bytes left', (path: string) => truncateSync(path, 0)],
])('a database with %s is reported and kept as it is', (_, damage) => {
  const path = usedDatabase();
  damage(path);
  const before = readFileSync(path);

  expect(() => openDatabase(path)).toThrow(expect.objectContaining({ code: 'database-damaged' }));
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('a database that cannot be opened is named, and not called damaged', () => {
  const path = join(scratchFolder(), 'holdall.db');
  mkdirSync(join(path, 'a folder in its place'), { recursive: true });
  expect(() => openDatabase(path)).toThrow(`Cannot open ${path}: `);
});

test('a log whose database is gone is not discarded', () => {
  const path = join(scratchFolder(), 'holdall.db');
  writeFileSync(`${path}-wal`, 'the last commits');
  expect(() => openDatabase(path)).toThrow('only its log is left');
  expect(readFileSync(`${path}-wal`, 'utf8')).toBe('the last commits');
});

test('a database from a newer release is refused and kept as it is', () => {
  const path = usedDatabase('PRAGMA user_version = 999');
  const before = readFileSync(path);

  expect(() => openDatabase(path)).toThrow('written by a newer Holdall');
  expect(readFileSync(path).equals(before)).toBe(true);
});

test('commits that a crash left in the log are there at the next start', () => {
  const path = usedDatabase();
  const running = openDatabase(path);
  running.exec(`INSERT INTO settings VALUES ('late', '1')`);
  const crashed = join(scratchFolder(), 'holdall.db');
  for (const suffix of ['', '-wal']) copyFileSync(path + suffix, crashed + suffix);
  running.close();

  const database = openDatabase(crashed);
  expect(database.prepare('SELECT key FROM settings').pluck().all()).toContain('late');
  expect(database.pragma('synchronous', { simple: true })).toBe(2);
  database.close();
});
