import { randomBytes } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { BLOCK_BYTES } from '#protocol/limits';
import { ReusedMemory } from './block-memory';

/** Its stream gives the bytes in two pieces. */
function partOf(content: Buffer) {
  const start = (controller: ReadableByteStreamController) => {
    controller.enqueue(Uint8Array.from(content.subarray(0, 1000)));
    controller.enqueue(Uint8Array.from(content.subarray(1000)));
    controller.close();
  };
  const arrayBuffer = vi.fn(async () => Uint8Array.from(content).buffer);
  const stream = () => new ReadableStream({ type: 'bytes', start });
  return { arrayBuffer, part: { size: content.length, stream, arrayBuffer } as unknown as Blob };
}

test('a block is read into the memory of one that was given back', async () => {
  const memory = new ReusedMemory();
  const first = await memory.read(partOf(randomBytes(BLOCK_BYTES)).part);
  memory.recycle(first);

  const content = randomBytes(BLOCK_BYTES);
  const { part, arrayBuffer } = partOf(content);
  expect(content.equals(await memory.read(part))).toBe(true);
  expect(first).toHaveLength(0);
  expect(arrayBuffer).not.toHaveBeenCalled();
});
