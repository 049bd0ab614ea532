import fs from 'node:fs';
import { expect, test } from 'vitest';
import { testFiles } from '../../../tests/support/files';

function setUp(paths: string[]) {
  const files = testFiles();
  files.put(Object.fromEntries(paths.map((path) => [path, ''])));
  const find = async (query: string) =>
    (await files.workspace.findByName(query, 10)).entries.map(({ path }) => path);
  return { ...files, find };
}

test('ranks exact names first, and ignores case and accents', async () => {
  const { find } = setUp([
    'old-report.md',
    'a/b/report',
    'Report 2026.pdf',
    'Zoë/cv.md',
    '报告.pdf',
  ]);
  expect(await find('report')).toEqual(['a/b/report', 'Report 2026.pdf', 'old-report.md']);
  expect(await find('zoe/CV')).toEqual(['Zoë/cv.md']);
  expect(await find('报')).toEqual(['报告.pdf']);
  expect(await find('.*')).toEqual([]);
});

test('gives the best few of many, and says that there are more', async () => {
  const many = Array.from({ length: 100 }, (_, n) => `logs/old-log-${n}`);
  const { workspace } = setUp([...many, 'z/z/log']);
  expect(await workspace.findByName('log', 2)).toMatchObject({
    entries: [{ path: 'z/z/log' }, { path: 'logs' }],
    truncated: true,
  });
});

test('is never behind the disk', async () => {
  const { find, put, at } = setUp(['a/deep/one.txt']);
  expect(await find('txt')).toEqual(['a/deep/one.txt']);
  fs.renameSync(at('a'), at('b'));
  put({ 'a/deep/two.txt': '' });
  expect(await find('txt')).toEqual(['a/deep/two.txt', 'b/deep/one.txt']);
});
