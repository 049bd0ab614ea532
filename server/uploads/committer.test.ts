import { randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { BLOCK_BYTES } from '#protocol/limits';
import { testFileRoutes } from '../../tests/support/files';

test("U8 a small file lands while a large one's duplicate is still being hashed", async () => {
  const { ask, hashIndex } = await testFileRoutes();
  const upload = async (name: string, body: string | Uint8Array) =>
    (await ask('POST', `/api/uploads?name=${name}`, {}, body)).json();
  const film = randomBytes(2 * BLOCK_BYTES);
  await upload('film.mp4', film);

  const hash = hashIndex.hash.bind(hashIndex);
  let small: unknown;
  vi.spyOn(hashIndex, 'hash').mockImplementationOnce(async (...args) => {
    small = await upload('note.txt', 'pasted meanwhile');
    return hash(...args);
  });

  expect(await upload('film.mp4', film)).toMatchObject({ path: 'temp/film.mp4' });
  expect(small).toMatchObject({ path: 'temp/note.txt' });
});
