import 'fake-indexeddb/auto';
import { openDB } from 'idb';
import { expect, test } from 'vitest';
import { newId } from '#protocol/schema';
import { Ledger } from './ledger';
import { readLog } from './log-cache';
import { MIGRATIONS, type Schema } from './schema';
import { Store } from './store';
import { reviseEdits } from './workspace-edits';

const message = (messageId: string, replaces?: string) => ({
  type: 'message',
  messageId,
  replaces,
});
const run = (runId: string, messageId: string, cause = 'message') => ({
  type: 'run-started',
  runId,
  messageId,
  cause,
});

test.each([1, 2])('uploads, edits and chats open whole from database %i', async (version) => {
  const name = newId();
  const old = await openDB<Schema>(name, version, {
    upgrade: (database, _from, _to, upgrade) => void MIGRATIONS[0]!(database, upgrade),
  });
  const alone = { id: 'alone', order: 1, name: 'a.txt', bytes: Uint8Array.of(1) };
  const grouped = { id: 'grouped', order: 2, name: 'b.txt' };
  for (const value of [alone, { id: 'group', rows: [grouped] }])
    await old.put('uploads', value as never);
  await old.put('meta', 'earlier/1', 'revision');
  const bare = { text: 'mine', base: { text: '', version: 'v1' } };
  const full = { ...bare, id: 'full', path: 'b.txt', typedAt: 1, saves: ['save'] };
  await old.put('meta', bare, 'workspace-edit:notes/a.txt');
  await old.put('meta', full, 'workspace-edit:full');
  const logs = {
    first: [
      ...[message('one'), run('a', 'one'), message('two'), run('b', 'two')],
      ...[run('c', 'two', 'continue'), message('deux', 'two'), run('d', 'deux')],
      ...[run('e', 'deux', 'retry'), message('three'), { ...run('f', 'three'), follows: 'c' }],
    ],
    second: [message('uno'), run('g', 'uno'), message('eins', 'uno'), run('h', 'eins')],
  };
  for (const [id, events] of Object.entries(logs)) {
    for (const [seq, event] of events.entries())
      await old.put('log', { seq, at: 0, event }, [id, seq]);
  }
  old.close();

  const store = new Store(name);
  const ledger = new Ledger(store, 'tab');
  await ledger.refresh();
  expect([...ledger.rows('uploads').values()]).toEqual([alone, grouped]);
  await ledger.change((edit) => [alone, grouped].forEach(({ id }) => edit.remove('uploads', id)));
  expect(await store.use((database) => database.getAll('uploads'))).toEqual([]);

  expect(await reviseEdits(store, (same) => same)).toEqual([
    full,
    { ...bare, id: 'notes/a.txt', path: 'notes/a.txt', typedAt: 0, saves: [] },
  ]);

  const followed = async (id: string) =>
    (await readLog(store, id)).filter(({ event }) => event.runId).map(({ event }) => event.follows);
  expect(await followed('first')).toEqual([null, 'a', 'b', 'a', 'a', 'c']);
  expect(await followed('second')).toEqual([null, null]);
});

test('U1 a tab of an app that knows no unread uploads is shut out', async () => {
  const name = newId();
  await new Ledger(new Store(name), 'tab').refresh();
  await expect(openDB(name, 3)).rejects.toHaveProperty('name', 'VersionError');
});
