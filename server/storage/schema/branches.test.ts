import { expect, test } from 'vitest';
import { MIGRATIONS } from '../migrations';
import { openSqlite } from '../sqlite';
import { branchTables } from './branches';
import { loggedBranches } from './logged-branches';

test('C7 the branches that version 1 discarded come back from its log', () => {
  const database = openSqlite(':memory:');
  database.exec(MIGRATIONS[0]!);
  database.exec(`INSERT INTO conversations (id, title, updated_at) VALUES ('c', 'Chat', 0)`);
  let seq = 0;
  const log = (event: object) =>
    database
      .prepare(`INSERT INTO chat_log VALUES ('c', ?, 0, ?)`)
      .run(++seq, JSON.stringify(event));
  const message = (messageId: string, more = {}) =>
    log({ type: 'message', messageId, text: messageId, attachments: [], ...more });
  const run = (runId: string, messageId: string, cause: string, stands: boolean) => {
    log({ type: 'run-started', runId, messageId, cause });
    log({ type: 'reply', runId, text: `"${runId}"`, calls: [] });
    database
      .prepare(`INSERT INTO runs (id, conversation_id, message_id) VALUES (?, 'c', ?)`)
      .run(runId, stands ? messageId : null);
  };
  message('one');
  run('a', 'one', 'message', true);
  message('two', { attachments: [{ path: 'x.csv' }] });
  run('b', 'two', 'message', false);
  run('c', 'two', 'continue', false);
  message('deux', { replaces: 'two' });
  run('d', 'deux', 'message', false);
  run('e', 'deux', 'retry', true);

  database.exec(branchTables);

  const all = (sql: string) => database.prepare<[], string>(sql).pluck().all();
  expect(all(`SELECT concat_ws(' ', follows, message_id, id) FROM runs`)).toEqual([
    'one a',
    'a two b',
    'b two c',
    'a deux d',
    'a deux e',
  ]);
  expect(all(`SELECT concat(run_id, ' ', message ->> 'text') FROM transcript`)).toEqual([
    'b two\nAttached: "x.csv"',
    'b "b"',
    'c "c"',
    'd deux',
    'd "d"',
  ]);
  expect(all('SELECT id FROM chat_messages WHERE NOT queued')).toEqual(['one', 'two', 'deux']);

  log({ type: 'run-started', runId: 'of version 2', follows: 'e' });
  database.exec(loggedBranches);
  const logged = all(`SELECT event -> 'follows' FROM chat_log WHERE event LIKE '%run-started%'`);
  expect(logged.map((json) => JSON.parse(json))).toEqual([null, 'a', 'b', 'a', 'a', 'e']);
});
