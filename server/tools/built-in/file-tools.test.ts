import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { GiB } from '#protocol/limits';
import { TOOL_NAMES } from '#protocol/tools';
import { scratchFolder } from '../../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../../tests/support/toolbox';
import { parsePath } from '../../workspace/path';

const numbered = (count: number) => Array.from({ length: count }, (_, i) => `${i + 1}\n`).join('');

describe('the toolbox', () => {
  test('holds the public tools, and answers bad calls with the cause', async () => {
    const { toolbox, call } = await testToolbox();
    // Parts that open later add their own tools.
    expect([
      ...toolbox.tools.map(({ name }) => name),
      'SearchChats',
      'ProposeRoutine',
      'Remember',
    ]).toEqual(TOOL_NAMES);

    for (const [name, input, cause] of [
      ['Browse', {}, 'There is no tool named "Browse"'],
      ['ReadFile', undefined, '"path" is missing'],
      ['ReadFile', { path: 'a', startLine: 'one' }, '"startLine" must be of type'],
      ['ReadFile', { path: 'a', startLine: 5, endLine: 2 }, 'endLine 2 is before startLine 5'],
      ['ReadFile', { path: 'gone.txt', endLine: null }, 'No such file or folder: gone.txt'],
      ['ReadFile', { path: '.' }, 'is a folder: use ListFiles'],
      ['WriteFile', { path: '$HOME/a.md', content: '' }, 'Only a command knows $HOME'],
      ['WriteFile', { path: '${TMPDIR}/a.py', content: '' }, 'Only a command knows ${TMPDIR}'],
      ['WriteFile', { path: '~/a.md', content: '' }, 'relative to the workspace'],
      ['ReadSkill', { name: 'lease.docx' }, 'To open a file, call ReadFile'],
      ['RunPython', {}, 'either code or scriptPath'],
      ['WriteFile', { path: 'setup.EXE', content: '' }, 'Extension not allowed: .exe'],
    ] as const) {
      expect(await call(name, input)).toEqual({
        text: expect.stringContaining(cause),
        isError: true,
      });
    }
  });

  test('S2 no tool takes a path that leaves the workspace', async () => {
    const { call, at } = await testToolbox();
    const outside = scratchFolder();
    const file = writeTo(join(outside, 'file.txt'), 'private');
    symlinkSync(outside, at('link'));
    const cells = [{ cell: 'A1', value: 1 }];
    const rest = { content: 'x', oldText: 'private', newText: 'x', pattern: 'private', cells };

    for (const path of [file, '../vfs-other/file.txt', 'link/file.txt']) {
      for (const name of TOOL_NAMES.slice(0, TOOL_NAMES.indexOf('ExecuteCommand'))) {
        const { text } = await call(name, { path, scriptPath: path, ...rest });
        expect(text, `${name} ${path}`).toBe('Path must be under workspace');
      }
    }
    expect((await call('SearchFiles', { pattern: 'private' })).text).toBe('No matches');
    expect(readFileSync(file, 'utf8')).toBe('private');
  });

  test('U6 an old or look-alike name finds the file, and the model is told', async () => {
    const { call, put, read, workspace } = await testToolbox();
    put('temp/old.txt', 'content');
    put('Cafe\u0301 9\u202fAM.txt', 'menu');
    const [from, to] = [parsePath('temp/old.txt'), parsePath('temp/new.txt')];
    await workspace.move(from, to, { kind: 'upload' }, { redirect: true });

    expect((await call('ReadFile', { path: from })).text).toMatch(
      /renamed to temp\/new.txt.*\ncontent$/,
    );
    expect((await call('ReadFile', { path: 'café 9 am.txt' })).text).toMatch(/is spelled.*\nmenu$/);
    expect((await call('WriteFile', { path: from, content: 'other' })).text).toContain(to);
    expect([read(from), read(to)]).toEqual(['other', 'content']);
  });

  test('in strict mode a write waits for its approval, and a read does not', async () => {
    const { call, toolbox, question, at, read } = await testToolbox();
    toolbox.policy.update({ approvalMode: 'strict' });

    const writing = call('WriteFile', { path: 'a/b.txt', content: 'one' });
    const { id } = await question();
    expect((await call('ListFiles', {})).text).toBe('[The workspace is empty]');
    expect(() => toolbox.approvals.answer(id, 'always')).toThrow('not an answer');
    toolbox.approvals.answer(id, 'once');
    expect((await writing).text).toBe('Created a/b.txt (3 B)');

    const editing = call('EditFile', { path: 'a/b.txt', oldText: 'one', newText: 'two' });
    const edit = await question();
    expect(edit.detail).toBe('- one\n+ two');
    writeTo(at('a/b.txt'), 'one, changed by the user meanwhile');
    toolbox.approvals.answer(edit.id, 'once');
    expect((await editing).text).toContain('has changed');
    expect(read('a/b.txt')).toContain('meanwhile');

    const stop = new AbortController();
    const stopped = call('WriteFile', { path: 'c.txt', content: '' }, { signal: stop.signal });
    await question();
    stop.abort();
    expect((await stopped).text).toBe('Stopped before it finished.');
    expect(toolbox.approvals.pending()).toEqual([]);
    expect(existsSync(at('c.txt'))).toBe(false);
  });
});

describe('ReadFile', () => {
  test('gives a window of lines and says how to read on', async () => {
    const { call, put, at } = await testToolbox();
    put('n.txt', numbered(2500));
    put('wide.txt', `${'é'.repeat(499)}\n`.repeat(100));
    const read = async (input: object) =>
      (await call('ReadFile', { path: 'n.txt', ...input })).text;

    expect(await read({})).toMatch(/^1\n.*\n2000\n\[Lines 1-2000 .*startLine=2001.\]$/s);
    expect(await read({ startLine: 7, endLine: 8, path: at('n.txt') })).toMatch(/^7\n8\n\[/);
    expect(await read({ startLine: 2500 })).toBe('2500\n[Lines 2500-2500, the end of the file]');
    expect(await read({ startLine: 2501 })).toBe('startLine is 2501, but n.txt has 2,500 lines');
    expect(await read({ path: 'wide.txt' })).toContain('startLine=51');
  });

  test('reads an export with a stray zero byte, and says when it guessed an encoding', async () => {
    const { call, put } = await testToolbox();
    const text = `date;dessert;amount\n${'2026-01-03;Crème brûlée;12,50 €\n'.repeat(4)}2026-01-04;Café\0;2 €`;
    put('export.csv', iconv.encode(text, 'windows-1252'));

    expect((await call('ReadFile', { path: 'export.csv' })).text).toContain(
      `${text}\n[Encoding: windows-1252, by a guess.`,
    );
  });

  test('answers within bounds for a 50 MB line, 5 GiB, a pipe and a link loop', async () => {
    const { call, put, at } = await testToolbox();
    put('line.json', `${'😀'.repeat(12_500_000)}\nnext`);
    truncateSync(put('huge.log', numbered(200_000)), 5 * GiB);
    put('data.bin', Buffer.alloc(100));
    execFileSync('mkfifo', [at('pipe')]);
    symlinkSync('loop', at('loop'));
    const read = async (path: string, startLine = 1) =>
      (await call('ReadFile', { path, startLine })).text;

    expect(await read('line.json')).toMatch(/^😀{12500}\n\[Line 1 is very long.*startLine=2.\]$/u);
    expect(await read('line.json', 2)).toMatch(/^next\n/);
    expect(await read('huge.log', 150_000)).toContain('[Lines 150000-151999 of a 5.4 GB file.');
    expect(await read('pipe')).toBe('pipe is not a regular file');
    expect(await read('loop')).toMatch(/link/);
    expect(await read('data.bin')).toContain('a binary file of 100 B');
    expect((await call('ListFiles', {})).text.split('\n')).toHaveLength(5);
  });
});

describe.each([
  ['windows-1252', false],
  ['utf-8', true],
  ['utf-16le', true],
  ['utf-16be', false],
] as const)('%s, byte order mark %s, CRLF', (encoding, addBOM) => {
  const encode = (text: string) => iconv.encode(text, encoding, { addBOM });

  test('is read and searched right, and an edit changes only the edited bytes', async () => {
    const { call, put, at } = await testToolbox();
    put('menu.csv', encode('Crème brûlée;Price\r\nCafé;12,50 €\r\nTea;3\nEnd\r\n'));

    const { text } = await call('ReadFile', { path: 'menu.csv' });
    expect(text).toContain(`Crème brûlée;Price\nCafé;12,50 €\nTea;3\nEnd\n[Encoding: ${encoding}`);
    expect((await call('SearchFiles', { pattern: 'café' })).text).toContain(
      'menu.csv:2: Café;12,50 €',
    );
    await call('EditFile', { path: 'menu.csv', oldText: '€\nTea', newText: '€\n$&;1\nThé' });

    const edited = encode('Crème brûlée;Price\r\nCafé;12,50 €\r\n$&;1\r\nThé;3\nEnd\r\n');
    expect(readFileSync(at('menu.csv'))).toEqual(edited);
  });
});

test('ReadFile and EditFile take the encoding that the model names', async () => {
  const { call, put, at } = await testToolbox();
  const named = { path: 'dos.txt', encoding: 'cp866' };
  put('dos.txt', iconv.encode('Иван;Москва\r\n', 'cp866'));

  expect((await call('ReadFile', named)).text).toBe('Иван;Москва');
  await call('EditFile', { ...named, oldText: 'Москва', newText: 'Казань' });
  expect(readFileSync(at('dos.txt'))).toEqual(iconv.encode('Иван;Казань\r\n', 'cp866'));
});

test('EditFile leaves the file alone unless it can make exactly the edit asked for', async () => {
  const { call, put, at } = await testToolbox();
  const original = iconv.encode('Café\nsame\nsame\n', 'windows-1252');
  put('a.txt', original);
  const edit = async (oldText: string, newText = 'x') =>
    (await call('EditFile', { path: 'a.txt', oldText, newText })).text;

  expect(await edit('absent')).toContain('oldText was not found');
  expect(await edit('same')).toContain('more than once, first at lines 2 and 3');
  expect(await edit('Café', '咖啡')).toContain('windows-1252, cannot hold');
  expect(readFileSync(at('a.txt'))).toEqual(original);
});

test('ListFiles gives folders first, sizes, and a bounded list', async () => {
  const { call, put } = await testToolbox();
  for (let n = 1; n <= 510; n++) put(`many/${n}.txt`, 'abc');
  put('many/z/inner.txt', '');

  const lines = (await call('ListFiles', { path: 'many/' })).text.split('\n');

  expect(lines.slice(0, 3)).toEqual(['many/z/', 'many/1.txt (3 B)', 'many/2.txt (3 B)']);
  expect(lines.slice(500)).toEqual(['[11 more. Use SearchFiles to find one by name.]']);
});

test('SearchFiles finds by name, glob, text and expression, within bounds', async () => {
  const { call, put } = await testToolbox();
  put('src/Report.csv', 'id\nTotal (net),5\n');
  put('node_modules/lib/report.js', 'total (net)');
  put('numbers.txt', numbered(100_000));
  put('slow.txt', `${'a'.repeat(60)}!`);
  const search = async (pattern: string, path?: string) =>
    (await call('SearchFiles', { pattern, path })).text;

  for (const pattern of ['report', '*.csv', '**/*.csv', 'src/*.csv']) {
    expect(await search(pattern)).toBe('Names that match:\nsrc/Report.csv');
  }
  const line = 'src/Report.csv:2: Total (net),5';
  for (const pattern of ['total (net)', 'Total (', 'NET TOTALS']) {
    expect(await search(pattern)).toBe(`Lines that match:\n  1- id\n${line}`);
  }
  expect(await search(String.raw`^T\w+ .*,\d$`)).toBe(`Lines that match:\n${line}`);
  expect(await search('^TOTAL')).toBe('No matches');
  expect(await search('total', 'node_modules')).toContain('node_modules/lib/report.js:1:');
  expect(await search('^99999$')).toContain('numbers.txt:99999: 99999');
  expect(await search('7')).toContain('numbers.txt: [more lines match]');
  expect((await search('7$', 'numbers.txt')).split('\n')).toHaveLength(102);
  expect(await search('(a+)+$')).toContain('too slow');
});

test('EditFile takes a plain space for a no-break one, and keeps those that it does not replace', async () => {
  const { call, put, read } = await testToolbox();
  put('a.md', 'Parking\u202f: 1\u00a0200\u00a0€\r\nCave\u202f: 15\u00a0€\r\n');
  const edit = (oldText: string, newText: string) =>
    call('EditFile', { path: 'a.md', oldText, newText });

  expect((await edit(' €', '')).text).toContain('more than once');
  await edit('1 200 €', 'gratuit');
  await edit('\nCave : 15 €', '\nCave : 18 €');

  expect(read('a.md')).toBe('Parking\u202f: gratuit\r\nCave\u202f: 18\u00a0€\r\n');
});
