// Left alone, V8 lets an upload's spent buffers pile up and then marks the whole heap, several
// times a second. That costs more than hashing and writing them, so they are freed while young.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { KiB, MiB } from '#protocol/limits';

const COLLECT_AFTER_BYTES = 4 * MiB;
/** A smaller one may share its memory with the next. */
const SMALLEST_UNSHARED = 128 * KiB;

// The frames that wait count as heap, and would outgrow V8's cautious limit for a small one.
setFlagsFromString('--heap-growing-percent=300');
setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc') as (options: { type: 'minor' }) => void;
let uncollected = 0;

/** The bytes must not be used afterwards. */
export function discard({ buffer, length }: Uint8Array): void {
  if (length < SMALLEST_UNSHARED || length !== buffer.byteLength) return;
  // One that waited its turn has grown old. This hands its memory to a new object.
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
  uncollected += length;
  if (uncollected < COLLECT_AFTER_BYTES) return;
  uncollected = 0;
  collect({ type: 'minor' });
}
