import { expect, test } from 'vitest';
import { MiB } from '#protocol/limits';
import { openAll } from './opening';

const fileOf = (size: number) => new File([new Uint8Array(size).fill(7)], 'a.bin');
const open = async (files: File[]) =>
  (await openAll(files.map((source) => ({ path: source.name, source })))).picked.map((p) => p.file);

test('a small file goes as bytes, and any other as it is', async () => {
  const [small, empty, large, failing] = [3, 0, MiB, 3].map(fileOf);
  failing.stream = () => new ReadableStream({ pull: (stream) => stream.error(new Error('Gone')) });

  const [bytes, ...others] = await open([small, empty, large, failing]);

  expect(bytes).toEqual(Uint8Array.of(7, 7, 7));
  expect(others.map((file) => [empty, large, failing].indexOf(file))).toEqual([0, 1, 2]);
});

test('a file whose first piece is small is not taken for whole', async () => {
  const file = fileOf(2);
  file.stream = () => ReadableStream.from([Uint8Array.of(7), Uint8Array.of(7)]);

  expect((await open([file]))[0]).toBe(file);
});

test('U8 a huge drop is read only in part, and all of it is handed on', async () => {
  const opened = await open(Array(2000).fill(fileOf(60_000)));

  expect(opened).toHaveLength(2000);
  expect(opened.at(0)).toBeInstanceOf(Uint8Array);
  expect(opened.at(-1)).toBeInstanceOf(File);
});

test('an entry that cannot be opened is listed, and an empty folder is kept', async () => {
  const source = { file: (_, fail) => fail(new Error('Gone')) };

  expect(await openAll([{ path: 'a/gone', source }, { path: 'a/empty' }])).toEqual({
    picked: [{ path: 'a/empty' }],
    unreadable: [{ path: 'a/gone', message: 'The browser could not read everything' }],
  });
});
