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
  '#section',
  '',
])('S4 %j leads nowhere', (href) => expect(linkTarget(href)).toBeUndefined());

test.each([
  ['temp/a.csv', 'temp/a.csv'],
  ['./out/', 'out'],
  ['sandbox:/workspace/chart.png', 'chart.png'],
  ['/srv/home/.agents/vfs/src/app.py:12', 'src/app.py'],
  ['temp/%E6%8A%A5%E5%91%8A%202026.pdf', 'temp/报告 2026.pdf'],
  ['100%.txt', '100%.txt'],
])('%j leads to the workspace path %j', (href, path) => {
  expect(linkTarget(href)).toEqual({ kind: 'workspace', path });
});

test('a web address leads out as it is', () => {
  const url = 'https://example.org/a?b=c';
  expect(linkTarget(url)).toEqual({ kind: 'web', url });
});
