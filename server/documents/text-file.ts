import { isAscii } from 'node:buffer';
import { KiB } from '#protocol/limits';
import { readAt, type ReadableFile } from '../storage/durable';
import {
  createDecoder,
  detectEncodingFrom,
  type TextEncoding,
} from '../workspace/text/text-encoding';

const CHUNK_BYTES = 128 * KiB;

/** A text file of any size, a piece at a time. An undecided `encoding` is updated on the way. */
export async function* textOf(
  file: ReadableFile,
  encoding: TextEncoding,
  signal: AbortSignal,
): AsyncGenerator<string> {
  let decoder = createDecoder(encoding);
  for (let at = encoding.bomBytes; ; at += CHUNK_BYTES) {
    signal.throwIfAborted();
    const bytes = await readAt(file, at, CHUNK_BYTES);
    if (encoding.isUndecided && !isAscii(bytes)) {
      Object.assign(encoding, await detectEncodingFrom(file, at), { isUndecided: false });
      decoder = createDecoder(encoding);
    }
    yield decoder.write(bytes);
    if (bytes.length < CHUNK_BYTES) break;
  }
  yield decoder.end() ?? '';
}
