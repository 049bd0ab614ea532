import { expect, test } from 'vitest';
import type { Chip } from '$lib/sync/view';
import { chipStatus } from './chip-status';

const uploading: Chip = {
  id: 'chip',
  place: { in: 'drawer' },
  kind: 'file',
  name: 'sales.csv',
  into: 'temp',
  state: 'uploading',
  copy: 'saved',
  held: false,
  files: 1,
  filesDone: 0,
  filesFailed: 0,
  size: 200e6,
  sentBytes: 50e6,
  bytesPerSecond: 10e6,
};
const problem = { code: 'disk-full', message: 'The disk is full' };

test.each<[Partial<Chip>, string]>([
  [{}, '25% of 200 MB · 10 MB/s · 15 s left · saved'],
  [{ bytesPerSecond: 32e3 }, '25% of 200 MB · 32 KB/s · 1 h 18 min left · saved'],
  [{ bytesPerSecond: 0, copy: 'unsaved' }, '25% of 200 MB · not saved: keep the app open'],
  [{ problem }, '25% of 200 MB · The disk is full · saved'],
  [{ state: 'queued', held: true }, '200 MB · only on this device'],
  [{ state: 'done', kind: 'folder', files: 1200 }, '1,200 files · 200 MB'],
  [
    { state: 'error', kind: 'batch', files: 30, filesFailed: 2, problem },
    '2 of 30 files failed · The disk is full',
  ],
])('U2 a chip with %j says %j', (change, status) => {
  expect(chipStatus({ ...uploading, ...change }, 'online')).toBe(status);
});

test('a chip with no connection shows no speed', () => {
  expect(chipStatus(uploading, 'offline')).toBe('25% of 200 MB · Waiting for network · saved');
});
