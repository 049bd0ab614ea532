import type { FileHandle } from 'node:fs/promises';
import { KiB } from '#protocol/limits';
import { readAt } from '../storage/durable';
import { createDecoder, type TextEncoding } from '../workspace/text/text-encoding';

const CHUNK_BYTES = 128 * KiB;

/** A text file of any size, a piece at a time. */
export async function* textOf(
  file: FileHandle,
  encoding: TextEncoding,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const decoder = createDecoder(encoding);
  for (let at = encoding.bomBytes; ; at += CHUNK_BYTES) {
    signal.throwIfAborted();
    const bytes = await readAt(file, at, CHUNK_BYTES);
    yield decoder.write(bytes);
    if (bytes.length < CHUNK_BYTES) break;
  }
  yield decoder.end() ?? '';
}
