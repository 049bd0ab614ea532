import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Archive } from './archive';
import { rewrite } from './rewrite';

test('replaces, adds and removes parts, and copies the rest as they are packed', async () => {
  const original = zipSync({
    'Book.xml': strToU8('old'),
    'média.bin': [strToU8('kept '.repeat(100)), { level: 9 }],
    'gone.xml': strToU8('gone'),
    'stored.txt': [strToU8('stored'), { level: 0 }],
  });
  const before = await Archive.open(Buffer.from(original));
  const changes = { 'book.xml': 'nëw', 'gone.xml': null, 'Added.xml': Buffer.from('added') };

  const bytes = rewrite(before, new Map(Object.entries(changes)));

  expect(Object.entries(unzipSync(bytes)).map(([name, part]) => [name, strFromU8(part)])).toEqual([
    ['Book.xml', 'nëw'],
    ['média.bin', 'kept '.repeat(100)],
    ['stored.txt', 'stored'],
    ['Added.xml', 'added'],
  ]);
  const after = await Archive.open(bytes);
  expect(after.read('book.xml').toString()).toBe('nëw');
  expect(after.packed(after.entries[1]!)).toEqual(before.packed(before.entries[1]!));
});
