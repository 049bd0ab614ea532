import { expect, test } from 'vitest';
import { linkTarget } from './links';

test.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,<script>alert(1)</script>',
  'file:///etc/passwd',
  '//example.org/x',
  '../outside',
  'temp/%2e%2e/%2e%2e/outside',
  '',
])('S4 %j leads nowhere', (href) => expect(linkTarget(href)).toBeUndefined());

test.each([
  ['temp/a.csv', 'temp/a.csv'],
  ['./out/', 'out'],
  ['sandbox:/workspace/chart.png', 'chart.png'],
  ["Zoë's #1.txt", "Zoë's #1.txt"],
  ['temp/%E6%8A%A5%E5%91%8A%202026.pdf', 'temp/报告 2026.pdf'],
  ['100%.txt', '100%.txt'],
])('%j leads to the workspace path %j', (href, path) => {
  expect(linkTarget(href)).toEqual({ kind: 'workspace', path });
});

test.each([
  ['../data/a.csv', { path: 'docs/data/a.csv' }],
  ['./../../b.md#Next%20steps', { path: 'b.md', place: { anchor: 'Next steps' } }],
  ['/lease.pdf#page=3&zoom=50', { path: 'lease.pdf', place: { page: 3 } }],
  ['a.xlsx#sheet=Q3%20sales', { path: 'docs/guide/a.xlsx', place: { sheet: 'Q3 sales' } }],
  ['a.docx:181-185', { path: 'docs/guide/a.docx', place: { line: 181 } }],
  [
    'a.pdf#page=2&text=5% of R&D and/or a.txt',
    { place: { page: 2, text: '5% of R&D and/or a.txt' } },
  ],
  ['a.xlsx#sheet=R&D&cell=b3:C9', { place: { sheet: 'R&D', column: 'B', row: 3, lastRow: 9 } }],
  ["a.xlsx#'Q1 plan'!$B$3", { place: { sheet: 'Q1 plan', column: 'B', row: 3 } }],
  ['a.py#L7-L9', { place: { line: 7 } }],
  ['/srv/home/.agents/vfs/src/app.py:12', { path: 'src/app.py', place: { line: 12 } }],
  ['#caf%C3%A9', { kind: 'anchor', name: 'café' }],
])('from docs/guide, %j leads to %j', (href, target) => {
  expect(linkTarget(href, 'docs/guide')).toMatchObject(target);
});

test('S4 no folder lets a link climb out', () => {
  expect(linkTarget('../../../etc', 'docs/guide')).toBeUndefined();
});

test('a web address leads out as it is', () => {
  const url = 'https://example.org/a?b=c';
  expect(linkTarget(url)).toEqual({ kind: 'web', url });
});
