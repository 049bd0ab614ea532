import { expect, test } from 'vitest';
import { MIGRATIONS } from '../migrations';
import { openSqlite } from '../sqlite';
import { chatModelTables } from './chat-models';

test('a stored chat is kept to where it was answered, and to nothing if that is unknown', () => {
  const database = openSqlite(':memory:');
  database.exec(MIGRATIONS.slice(0, 2).join('\n'));
  const [home, cloud, other] = ['http://home/v1', 'https://cloud/v1', 'https://other/v1'];
  const connections = [
    { id: 'cloud', baseUrl: cloud, model: 'big' },
    { id: 'large', baseUrl: home, model: 'large' },
    { id: 'small', baseUrl: home, model: 'a small one' },
  ];
  database.prepare(`INSERT INTO settings VALUES ('models', ?)`).run(JSON.stringify(connections));
  const chat = (id: string, chosen: string | null, ...sources: string[]) => {
    database
      .prepare(
        `INSERT INTO conversations (id, title, updated_at, connection_id) VALUES (?, '', 0, ?)`,
      )
      .run(id, chosen);
    const replies = sources.map((from) => ({
      role: 'assistant',
      native: from ? { source: `v3 chat-completions ${from}` } : undefined,
    }));
    for (const message of [{ role: 'user' }, ...replies]) {
      database
        .prepare('INSERT INTO transcript (conversation_id, message) VALUES (?, ?)')
        .run(id, JSON.stringify(message));
    }
  };
  chat('default', null, `${home} a small one`, `${cloud} big`);
  chat('chosen', 'cloud', `${home} large`, `${cloud} big`);
  chat('environment', null, `${other} big`);
  chat('unknown', null, '');
  chat('unanswered', null);

  database.exec(chatModelTables);

  const kept = database.prepare('SELECT id, connection_id, model_url FROM conversations');
  expect(kept.all().map((row) => Object.values(row as object))).toEqual([
    ['default', 'small', home],
    ['chosen', 'cloud', cloud],
    ['environment', null, other],
    ['unknown', null, ''],
    ['unanswered', null, null],
  ]);
});
