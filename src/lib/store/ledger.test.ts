import 'fake-indexeddb/auto';
import { serialize } from 'node:v8';
import { expect, test, vi } from 'vitest';
import { KiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import { Ledger } from './ledger';
import type { ChipRecord, UploadRecord } from './records';
import { Store } from './store';

const uploadOf = (order: number): UploadRecord => ({
  ...{ id: newId(), order, chipId: 'chip', tabId: 'tab', name: `${order}.txt`, isFolder: false },
  ...{ size: 4 * KiB, copy: 'saved', bytes: new Uint8Array(4 * KiB) },
});

function device() {
  const store = new Store(newId());
  return {
    store,
    ledger: new Ledger(store, 'tab'),
    stored: () => store.use((database) => database.getAll('uploads')),
    async seenByAnotherTab() {
      const other = new Ledger(store, 'other');
      await other.refresh();
      return [...other.rows('uploads').values()];
    },
  };
}

test('a batch takes a tenth as many stored values, each small enough to need no file', async () => {
  const { ledger, stored, seenByAnotherTab } = device();
  const uploads = Array.from({ length: 200 }, (_, n) => uploadOf(n));
  await ledger.change((edit) => uploads.forEach((upload) => edit.put('uploads', upload)));

  expect((await stored()).length).toBeLessThanOrEqual(20);
  for (const value of await stored()) expect(serialize(value).length).toBeLessThan(64 * KiB);
  expect(await seenByAnotherTab()).toEqual(uploads);

  const [first, second, ...rest] = uploads;
  const sent = { ...second!, bytes: undefined };
  await ledger.change((edit) => (edit.remove('uploads', first!.id), edit.put('uploads', sent)));
  expect(await seenByAnotherTab()).toEqual([sent, ...rest]);

  await ledger.change((edit) => uploads.forEach(({ id }) => edit.remove('uploads', id)));
  expect(await stored()).toEqual([]);
});

test('uploads that were listed before their bytes came stay in small values, and in order', async () => {
  const { ledger, stored, seenByAnotherTab } = device();
  const uploads = Array.from({ length: 200 }, (_, n) => uploadOf(n));
  const listed = uploads.map((upload) => ({ ...upload, bytes: undefined }));
  for (const rows of [listed, uploads.slice(0, 50), uploads.slice(50, 150)]) {
    await ledger.change((edit) => rows.forEach((upload) => edit.put('uploads', upload)));
  }

  for (const value of await stored()) expect(serialize(value).length).toBeLessThan(64 * KiB);
  expect(await seenByAnotherTab()).toEqual([...uploads.slice(0, 150), ...listed.slice(150)]);
});

test('C1 a write that storage takes late keeps what another tab has stored since', async () => {
  const { store, ledger } = device();
  const other = new Ledger(store, 'other');
  const chip = {
    ...{ id: 'chip', order: 1, kind: 'file', name: 'a.txt', into: 'temp', held: true },
    place: { in: 'draft', draftId: 'chat' },
  } as const;
  const change = (tab: Ledger, fields: Partial<ChipRecord>) =>
    tab.change((edit) => edit.put('chips', { ...tab.rows('chips').get('chip')!, ...fields }));
  await ledger.change((edit) => edit.put('chips', chip));

  const full = vi.spyOn(IDBObjectStore.prototype, 'put').mockImplementation(() => {
    throw new DOMException('No room', 'QuotaExceededError');
  });
  await change(ledger, { movedTo: 'temp/b.txt' });
  await change(ledger, { place: { in: 'draft', draftId: 'another chat' } });
  full.mockRestore();
  expect(ledger.isStored('chips', 'chip')).toBe(false);

  const sent = { held: false, place: { in: 'outbox', entryId: 'message' } } as const;
  await change(other, sent);
  await ledger.refresh();
  await other.refresh();
  expect(other.rows('chips').get('chip')).toEqual({ ...chip, ...sent, movedTo: 'temp/b.txt' });
});
