import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BUNDLE_BYTES, BundleWriter, partsOf } from './bundles';

fc.configureGlobal({ seed: 1, numRuns: 300 });

const anyPart = fc.record({ isText: fc.boolean(), bytes: fc.uint8Array({ minLength: 1 }) });

test('a bundle reads back as it was written, and not at all if it is cut short', () => {
  const writer = new BundleWriter();
  fc.assert(
    fc.property(fc.array(anyPart, { minLength: 1 }), (parts) => {
      for (const part of parts) writer.add(part);
      const bundle = writer.take()!;
      expect(partsOf(bundle)).toEqual(parts.map((part) => ({ ...part })));
      expect(partsOf(bundle.subarray(0, -1))).toBeUndefined();
    }),
  );
});

test('a part that does not fit is refused, and leaves the bundle as it was', () => {
  const writer = new BundleWriter();
  expect(writer.add({ isText: false, bytes: new Uint8Array(BUNDLE_BYTES) })).toBe(false);
  expect(writer.take()).toBeUndefined();
});
