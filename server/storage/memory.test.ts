import { expect, test } from 'vitest';
import { KiB, MiB } from '#protocol/limits';
import { free } from './memory';

test('a large buffer is freed at once, but not through a part of it', () => {
  const [large, socketRead] = [Buffer.alloc(MiB), Buffer.alloc(64 * KiB)];
  free(large.subarray(1));
  free(socketRead);
  expect([large.length, socketRead.length]).toEqual([MiB, 64 * KiB]);

  free(large);
  expect(large.length).toBe(0);
});
