import { expect, test } from 'vitest';
import { MIGRATIONS } from '../migrations';
import { openSqlite } from '../sqlite';

test('a stored turn says how many of its changes it leaves unlisted', () => {
  const database = openSqlite(':memory:');
  database.exec(MIGRATIONS.slice(0, 3).join('\n'));
  database.exec(`INSERT INTO conversations (id, title, updated_at) VALUES ('chat', '', 0)`);
  const changes = [{ path: 'a' }, { path: 'b' }];
  [{ total: 7 }, { total: 2 }, { total: 1 }, { total: 9, unlisted: 8 }].forEach((counts, seq) => {
    const event = JSON.stringify({ type: 'turn-changes', changes: { changes, ...counts } });
    database.prepare(`INSERT INTO chat_log VALUES ('chat', ?, 0, ?)`).run(seq, event);
  });

  database.exec(MIGRATIONS[3]!);

  const unlisted = database.prepare(`SELECT event ->> '$.changes.unlisted' FROM chat_log`);
  expect(unlisted.pluck().all()).toEqual([5, null, null, 8]);
});
