import sharp from 'sharp';
import { expect, test } from 'vitest';
import { LIMITS } from '#protocol/limits';
import { newId } from '#protocol/schema';
import { pdfOf } from '../../tests/support/documents';
import { docx, row, xlsx } from '../../tests/support/documents/open-xml';
import { compound } from '../../tests/support/documents/sample';
import { testFileRoutes } from '../../tests/support/files';
import { USER } from '../workspace/authors';
import { parsePath as p } from '../workspace/path';

test("a turn's diff reads any document, says why it cannot, and names both versions", async () => {
  const { ask, put, read, workspace, checkpoints } = await testFileRoutes();
  const book = (value: number, after = '') =>
    xlsx({ Plan: { rows: row(1, ['Rent', value]), after } });
  const picture = (width: number) =>
    sharp({ create: { width, height: 9, channels: 3, background: 'red' } })
      .tiff()
      .toBuffer();
  const rows = Array.from({ length: 99_000 }, (_, n) => `${n},row\n`).join('');
  const locked = compound({ EncryptionInfo: Buffer.alloc(99), EncryptedPackage: Buffer.alloc(99) });
  const files: Record<string, [string | Buffer, string | Buffer]> = {
    'a.txt': ['one\r\ntwo\r\n', 'one\r\n2\r\n'],
    'b.bin': ['\0\0\0', '\0\0'],
    'big.csv': [rows, rows.replace('\n500,row', '\n500,new')],
    'plan.xlsx': [book(5, '<sparkline/>'), book(6)],
    'lease.pdf': [pdfOf([['Rent is 5']]), pdfOf([['Rent is 6']])],
    'scan.tiff': [await picture(10), await picture(20)],
    'broken.xlsx': [book(5), 'Hello'],
    'locked.xlsx': [locked, book(5)],
  };
  put(Object.fromEntries(Object.entries(files).map(([path, [before]]) => [path, before])));
  const runId = newId();
  const turn = checkpoints.begin(runId);
  for (const [path, [, after]] of Object.entries(files)) {
    await workspace.write(p(path), Buffer.from(after), { kind: 'run', runId });
  }
  await turn.end();
  const diffOf = async (path: string) =>
    (await ask('GET', `/api/turns/${runId}/diff?path=${path}`)).json();

  expect(await diffOf('a.txt')).toMatchObject({
    kind: 'text',
    hunks: [{ oldStart: 1, newStart: 1, lines: [' one', '-two', '+2'] }],
  });
  expect(await diffOf('b.bin')).toMatchObject({ kind: 'unavailable', reason: 'not-text' });
  expect((await diffOf('big.csv')).hunks[0].lines).toContain('+500,new');
  expect((await diffOf('lease.pdf')).passages).toEqual([
    { place: 'page 1', before: 'Rent is 5', after: 'Rent is 6' },
  ]);
  const plan = await diffOf('plan.xlsx');
  expect(plan).toMatchObject({
    dropped: ['its sparkline'],
    cells: [{ sheet: 'Plan', cell: 'B1', change: 'edited', before: '5', after: '6' }],
  });
  const { before, after } = plan.versions;
  expect((await ask('GET', `/api/history/${after}/diff?from=${before}`)).json().cells).toEqual(
    plan.cells,
  );
  expect(
    (await ask('GET', `/api/workspace/document?version=${before}`)).bytes.toString(),
  ).toContain('| Rent | 5 |');
  const scan = await ask(
    'GET',
    `/api/workspace/picture?version=${(await diffOf('scan.tiff')).versions.before}`,
  );
  expect((await sharp(scan.bytes).metadata()).width).toBe(10);

  expect((await diffOf('locked.xlsx')).notes.join()).toMatch(/^The earlier version .*password/);
  const broken = await diffOf('broken.xlsx');
  expect(broken).toMatchObject({
    reason: 'unreadable',
    notes: [expect.stringMatching(/later version.*damaged/)],
  });
  await ask('POST', `/api/history/${broken.versions.before}/restore`);
  await ask('POST', `/api/history/${broken.versions.after}/restore`);
  expect(read('broken.xlsx')).toBe('Hello');

  await workspace.move(p('a.txt'), p('z.txt'), USER);
  await workspace.write(p('z.txt'), Buffer.from('edited too'), USER);
  const { changes } = (await ask('GET', `/api/turns/${runId}`)).json();
  expect(changes[0]).toMatchObject({ path: 'a.txt', nowAt: 'z.txt' });
  expect((await diffOf('a.txt')).hunks).toHaveLength(1);
});

test('tracked changes read as if accepted, also in a new file, and a row names its limit', async () => {
  const { ask, put, workspace, checkpoints } = await testFileRoutes();
  const run = (text: string, tag = 't') =>
    `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`;
  const del = (text: string) => `<w:del w:id="1" w:author="Ann">${run(text, 'delText')}</w:del>`;
  const ins = (text: string) => `<w:ins w:id="2" w:author="Ann">${run(text)}</w:ins>`;
  const clause = (...parts: string[]) => docx(`<w:p>${parts.join('')}</w:p>`);
  const marked = clause(
    del('['),
    run('30'),
    del(']'),
    run(' non'),
    del(' '),
    ins('-'),
    run('work days'),
  );
  put({ 'terms.docx': clause(run('[30] non work days')) });
  const runId = newId();
  const turn = checkpoints.begin(runId);
  const large = Buffer.alloc(LIMITS.comparedBytes + 1, '1,row\n');
  const files = { 'copy.docx': marked, 'export.csv': large, 'terms.docx': marked };
  for (const [path, bytes] of Object.entries(files)) {
    await workspace.write(p(path), bytes, { kind: 'run', runId });
  }
  const { changes } = await turn.finish();
  const diffOf = async (path: string) =>
    (await ask('GET', `/api/turns/${runId}/diff?path=${path}`)).json();

  expect(await diffOf('terms.docx')).toMatchObject({
    hasTracked: true,
    passages: [{ before: '[30] non work days', after: '30 non-work days' }],
  });
  expect(await diffOf('copy.docx')).toMatchObject({ hasTracked: true });
  expect(changes.map(({ overLimit }) => overLimit)).toEqual([undefined, 64e6, undefined]);
});
