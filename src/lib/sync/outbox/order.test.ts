import { expect, test } from 'vitest';
import type { OutboxRecord } from '$lib/store/records';
import { rebase } from './order';

const editOf = (order: number, path: string, version: string): OutboxRecord => ({
  ...{ id: `edit-${order}`, order, createdAt: order, state: 'waiting' },
  tab: { id: 'tab', startedAt: 0 },
  operation: { type: 'write-file', path, version, text: `edit ${order}` },
});

test('C5 an edit of a copy kept beside does not replace the edits that follow the copy there', () => {
  const [first, second] = [editOf(1, 'notes.txt', 'v1'), editOf(2, 'notes.txt', 'v1')];
  const ofCopy = editOf(3, 'notes (2).txt', 'v2');

  const [followed, rival] = rebase(first, { path: 'notes (2).txt', version: 'v2' }, [
    second,
    ofCopy,
  ]);
  expect(followed!.operation).toMatchObject({ path: 'notes (2).txt', version: 'v2' });
  expect(rival!.operation).toEqual(ofCopy.operation);
  // Another tab hears of the same outcome, and finds nothing left to do.
  expect(rebase(first, { path: 'notes (2).txt', version: 'v2' }, [followed!, rival!])).toEqual([]);

  expect(rebase(followed!, { path: 'notes (2).txt', version: 'v3' }, [rival!])).toEqual([]);
});
