import { expect, test } from 'vitest';
import { groupByDate } from './groups';

test('chats are grouped by calendar day, then by month, with pinned ones first', () => {
  const at = (time: string, pinned = false) => ({ time, updatedAt: +new Date(time), pinned });
  const groups = groupByDate(
    [
      at('2026-03-03T08:00'),
      at('2026-03-02T00:00'),
      at('2026-03-01T23:59'),
      at('2026-02-23T00:00'),
      at('2026-02-22T23:59'),
      at('2025-12-31T23:00'),
      at('2024-12-01T12:00'),
      at('2020-01-01T12:00', true),
    ],
    new Date('2026-03-02T00:05'),
  );
  expect(groups.map(([label, chats]) => [label, chats.length])).toEqual([
    ['Pinned', 1],
    ['Today', 2],
    ['Yesterday', 1],
    ['Previous 7 days', 1],
    ['Previous 30 days', 1],
    [expect.stringContaining('2025'), 1],
    [expect.stringContaining('2024'), 1],
  ]);
});
