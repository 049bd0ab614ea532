import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeFrame, encodeFrame, streamOf } from './frames';

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const anyFrame = fc.record({
  stream: fc.nat(2 ** 31 - 1).map((half) => 2 * half + 1),
  offset: fc.maxSafeNat(),
  deflated: fc.boolean(),
  payload: fc.uint8Array({ minLength: 1 }),
});

test('a frame reads back as it was written, wherever it lies in a buffer', () => {
  fc.assert(
    fc.property(anyFrame, fc.nat(9), (frame, padding) => {
      const bytes = Uint8Array.of(...new Uint8Array(padding), ...encodeFrame(frame));
      expect(decodeFrame(bytes.subarray(padding))).toEqual({ ...frame });
      expect(streamOf(bytes.subarray(padding))).toBe(frame.stream);
    }),
  );
});

test('any bytes are either refused as a bad frame, or are exactly the frame that is read', () => {
  const damaged = fc
    .tuple(anyFrame, fc.nat(15), fc.nat(255), fc.nat(40))
    .map(([frame, at, byte, length]) => encodeFrame(frame).with(at, byte).slice(0, length));
  fc.assert(
    fc.property(fc.oneof(damaged, fc.uint8Array({ maxLength: 40 })), (bytes) => {
      let frame;
      try {
        frame = decodeFrame(bytes);
      } catch (error) {
        return void expect(error).toMatchObject({ code: 'bad-frame' });
      }
      expect(encodeFrame(frame)).toEqual(bytes);
    }),
  );
});
