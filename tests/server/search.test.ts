import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { SearchResults } from '#protocol/search/results';
import { openSqlite } from '../../server/storage/sqlite';
import { docxOf, pdfOf, xlsxOf } from '../support/documents';
import { silence } from '../support/media';
import { ScriptedModel } from '../support/model/server';
import { calling } from '../support/model/steps';
import { scannedPdfOf, scanOf } from '../support/scans';
import type { ServerProcess } from '../support/server';
import { connect } from '../support/sync-client';
import { testServer } from '../support/test-server';
import { writeTo } from '../support/toolbox';

async function search(server: ServerProcess, text: string) {
  let results!: SearchResults;
  const ask = async () =>
    (results = await server.json('GET', `/api/search?q=${encodeURIComponent(text)}`)).pending;
  await expect.poll(ask, { timeout: 60_000 }).toBe(0);
  return results;
}

const paths = async (server: ServerProcess, text: string) =>
  (await search(server, text)).files.map(({ path }) => path);

/** The files below a folder of the server's state that hold these bytes. */
function holding(server: ServerProcess, folder: string, text: string) {
  const root = join(server.layout.state, folder);
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const path = join(root, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
  });
}

/** By path, a number that rises each time the file is to be read again. */
function readings(server: ServerProcess) {
  const index = openSqlite(join(server.layout.state, 'search/files-3.db'), { readOnly: true });
  const rows = index.prepare<[], [string, string]>(
    `SELECT key, id || '.' || revision FROM sources`,
  );
  const found = Object.fromEntries(rows.raw().all());
  index.close();
  return found;
}

test('a long file that is full of a word does not hide the other files that hold it', async () => {
  const server = await testServer();
  writeFileSync(server.pathOf('note.txt'), 'The rent is due');
  await search(server, '');
  writeFileSync(server.pathOf('ledger.txt'), `rent ${'x'.repeat(900)}\n`.repeat(2000));
  expect((await paths(server, 'rent')).sort()).toEqual(['ledger.txt', 'note.txt']);
});

test('a hit names its line, page or sheet, in text, documents and scans', async () => {
  const server = await testServer();
  const files = {
    'notes.txt': Buffer.from(`${'filler\r\n'.repeat(300)}Le dépôt de garantie\r\n`, 'latin1'),
    'lease.pdf': pdfOf([['The parties'], ['The deposit is returned in May']]),
    'letter.docx': await docxOf('<w:p><w:r><w:t>About my deposit</w:t></w:r></w:p>'),
    'costs.xlsx': await xlsxOf({ Rent: [['June', 900]], Once: [['Item'], ['Deposit', 1800]] }),
    'receipt.png': await scanOf('Deposit received with thanks'),
    'signed.pdf': await scannedPdfOf('Signed for the deposit'),
    'broken.pdf': '%PDF-1.4 deposit',
    'node_modules/a/readme.txt': 'deposit',
  };
  for (const [path, content] of Object.entries(files)) writeTo(server.pathOf(path), content);

  const hits = (await search(server, 'deposit')).files;
  expect(hits.toSorted((a, b) => a.path.localeCompare(b.path))).toMatchObject([
    { path: 'costs.xlsx', sheet: 'Once', row: 2 },
    { path: 'lease.pdf', page: 2, snippet: 'The deposit is returned in May', marks: [[4, 11]] },
    { path: 'letter.docx', snippet: 'About my deposit' },
    { path: 'receipt.png', snippet: 'Deposit received with thanks' },
    { path: 'signed.pdf', page: 1, snippet: 'Signed for the deposit' },
  ]);
  expect((await search(server, 'DEPOT')).files).toMatchObject([{ path: 'notes.txt', line: 301 }]);
  expect(await paths(server, 'broken')).toEqual(['broken.pdf']);
  expect((await search(server, '')).unread).toEqual({
    count: 1,
    files: [{ path: 'broken.pdf', problem: expect.stringContaining('PDF') }],
  });
  expect(holding(server, 'documents', 'returned in May')).toHaveLength(1);
}, 90_000);

test('the index follows edits, moves and deletions, also those made while it was stopped', async () => {
  const server = await testServer();
  writeTo(server.pathOf('trips/a.txt'), 'ferry');
  writeTo(server.pathOf('b.txt'), 'ferry times');
  expect(await paths(server, 'ferry')).toHaveLength(2);

  writeFileSync(server.pathOf('b.txt'), 'train times');
  renameSync(server.pathOf('trips'), server.pathOf('travel'));
  expect(await paths(server, 'ferry')).toEqual(['travel/a.txt']);

  await server.stop();
  rmSync(server.pathOf('travel'), { recursive: true });
  await server.start();
  expect([await paths(server, 'ferry'), await paths(server, 'train')]).toEqual([[], ['b.txt']]);
});

test('a rename reads nothing again; a hidden edit and a new OCR language do', async () => {
  const server = await testServer();
  for (const name of ['trips/a', 'b', 'c']) writeTo(server.pathOf(`${name}.txt`), `ferry ${name}`);
  utimesSync(server.pathOf('b.txt'), 1000, 1000);
  await search(server, '');
  const before = readings(server);

  renameSync(server.pathOf('trips'), server.pathOf('travel'));
  await search(server, '');
  await server.stop();
  renameSync(server.pathOf('c.txt'), server.pathOf('sailing.txt'));
  writeFileSync(server.pathOf('b.txt'), 'train b');
  utimesSync(server.pathOf('b.txt'), 1000, 1000);
  await server.start();
  expect([await paths(server, 'train'), await paths(server, 'sailing ferry')]).toEqual([
    ['b.txt'],
    ['sailing.txt'],
  ]);
  const moved = { 'travel/a.txt': before['trips/a.txt'], 'sailing.txt': before['c.txt'] };
  expect(readings(server)).toMatchObject(moved);

  writeTo(join(server.layout.state, 'ocr/deu.traineddata'), '');
  await search(server, '');
  expect(readings(server)['sailing.txt']).not.toBe(moved['sailing.txt']);
}, 60_000);

test('SearchFiles finds what the app finds, what is a moment old, and what the index leaves out', async () => {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const server = await testServer({ env: model.env() });
  const find = async (pattern: string, path?: string) => {
    model.script(calling('SearchFiles', { pattern, path }), ({ results }) => results[0]!);
    const url = '/api/conversations/chat/messages?wait';
    return (await server.json<{ text: string }>('POST', url, { text: 'Find it' })).text;
  };
  const notes = 'Lunch at Café Zürich\nO’Brien paid 1,310\nThree invoices are over-\ndue\n';
  writeTo(server.pathOf('a/notes.txt'), notes.normalize('NFD'));
  writeTo(server.pathOf('long.txt'), `${`${'-'.repeat(999)}\n`.repeat(4100)}\nzeppelin`);
  mkdirSync(server.pathOf('b'));
  expect((await search(server, '')).unread?.files).toMatchObject([{ path: 'long.txt' }]);

  expect((await find("o'brien 1310")).normalize()).toBe(
    'Lines that match:\n  1- Lunch at Café Zürich\na/notes.txt:2: O’Brien paid 1,310\n  3- Three invoices are over-',
  );
  expect(await find('overdue invoice', 'a')).toContain('a/notes.txt:3: Three');
  expect(await find('zurich invoices')).toContain('a/notes.txt:1: Lunch');
  for (const pattern of ['zurich *.txt', '*.txt zurich']) {
    expect(await find(pattern)).toContain('a/notes.txt:1: Lunch');
  }
  expect(await find('zurich', 'b')).toBe('No matches');
  expect(await find('zeppelin')).toContain('long.txt:4102: zeppelin');
  writeTo(server.pathOf('b/new.txt'), 'Just written');
  expect(await find('written', 'b')).toBe('Lines that match:\nb/new.txt:1: Just written');
}, 90_000);

test("a document's text leaves the cache and the index with its last copy", async () => {
  const server = await testServer();
  writeTo(server.pathOf('gone.pdf'), pdfOf([['Xylophone']]));
  writeTo(server.pathOf('stays.pdf'), pdfOf([['Zeppelin']]));
  const traces = (word: string) =>
    ['documents', 'search'].map((folder) => holding(server, folder, word).length > 0);
  await search(server, '');
  await expect.poll(() => traces('ylophone')).toEqual([true, true]);

  rmSync(server.pathOf('gone.pdf'));
  await server.json('DELETE', '/api/trash');
  await server.json('DELETE', '/api/history');
  await expect.poll(() => traces('ylophone'), { timeout: 10_000 }).toEqual([false, false]);
  expect([traces('eppelin'), await paths(server, 'zeppelin')]).toEqual([
    [true, true],
    ['stays.pdf'],
  ]);
}, 60_000);

test('and leaves the cache when its version is evicted for room', async () => {
  const server = await testServer();
  const isCached = (word: string) => holding(server, 'documents', word).length > 0;
  const save = async (word: string) => {
    const body = pdfOf([[word]]);
    await server.fetch('/api/files/offer.pdf', { method: 'PUT', body });
    await search(server, word);
    await expect.poll(() => isCached(word)).toBe(true);
  };
  await save('Xylophone');
  await save('Zeppelin');
  expect(isCached('Xylophone')).toBe(true);

  await server.json('PUT', '/api/settings/history', { budgetBytes: 0 });
  await expect.poll(() => isCached('Xylophone'), { timeout: 10_000 }).toBe(false);
  expect(isCached('Zeppelin')).toBe(true);
}, 60_000);

test('an index that is damaged, or that the owner discards, is built again', async () => {
  const server = await testServer();
  writeTo(server.pathOf('a.txt'), 'ferry');
  await search(server, 'ferry');
  await server.stop();
  writeFileSync(join(server.layout.state, 'search/files-3.db'), 'not a database'.repeat(99));
  await server.start();
  expect(await paths(server, 'ferry')).toEqual(['a.txt']);

  await server.json('POST', '/api/search/rebuild');
  expect(await paths(server, 'ferry')).toEqual(['a.txt']);
});

test("an earlier release's index is removed, and its files are read again", async () => {
  const server = await testServer();
  await server.stop();
  const folder = join(server.layout.state, 'search');
  rmSync(folder, { recursive: true, force: true });
  writeTo(join(folder, 'files-1.db'), 'old words');
  writeTo(server.pathOf('a.txt'), 'ferry');
  await server.start();
  expect(await paths(server, 'ferry')).toEqual(['a.txt']);
  expect(existsSync(join(folder, 'files-1.db'))).toBe(false);
});

test("an earlier release's transcripts are kept, and the rest of its cache goes", async () => {
  const server = await testServer();
  await server.fetch('/api/files/memo.wav', { method: 'PUT', body: silence(1) });
  await server.stop();
  const cache = join(server.layout.state, 'documents');
  // What 0.1.0 called this recording's transcript. No Whisper is here to make another.
  const name = '1fea6729a1117d06ef6fc8d2b761a2dbf615b45038bd7d0aa2b4e7fa91291dda';
  writeTo(join(cache, name), '[0:00] Renew the lease\n');
  writeTo(join(cache, '0'.repeat(64)), 'A deleted secret');
  await server.start();

  await expect.poll(() => paths(server, 'lease')).toEqual(['memo.wav']);
  await expect.poll(() => holding(server, 'documents', 'secret')).toEqual([]);
  expect(holding(server, 'documents', 'lease')).toHaveLength(1);
});

test('a search that is missing or too long is refused', async () => {
  const server = await testServer();
  expect((await server.fetch('/api/search')).status).toBe(400);
  const long = await server.fetch(`/api/search?q=${'a'.repeat(201)}`);
  expect([long.status, await long.text()]).toEqual([400, expect.stringContaining('at most 200')]);
});

test('chats are found by the user and by the agent, until they are deleted', async () => {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const server = await testServer({ env: model.env() });
  const send = (id: string, text: string) =>
    server.json<{ text: string; messageId: string; runId: string }>(
      'POST',
      `/api/conversations/${id}/messages?wait`,
      { text },
    );
  const recall = async (id: string) => {
    model.script(calling('SearchChats', { query: 'boiler' }), ({ results }) => results[0]!);
    return (await send(id, 'What did we say about the boiler?')).text;
  };
  model.script('Hello.', 'Call Ortega on 555 0142.');
  await send('house', 'Hello');
  const { messageId, runId } = await send('house', 'Who services the boiler?');

  expect((await search(server, 'ortega')).conversations).toMatchObject([
    { id: 'house', title: 'Hello', snippet: 'Call Ortega on 555 0142.', messageId, runId },
  ]);
  expect(await recall('later')).toMatch(
    /^Chat "Hello", last active on .+\nUser: Who services the boiler\?\nAssistant: Call Ortega on 555 0142\.$/,
  );

  const client = await connect(server);
  for (const conversationId of ['house', 'later']) {
    await client.apply({ type: 'delete-conversation', conversationId });
  }
  expect((await search(server, 'ortega')).conversations).toEqual([]);
  await expect.poll(() => holding(server, '', 'rtega')).toEqual([]);
  expect(await recall('last')).toMatch(/^No other chat holds/);
});
