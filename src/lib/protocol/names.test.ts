import fc from 'fast-check';
import { expect, test } from 'vitest';
import { extensionOf } from './extensions';
import { assertValidName, nameKey, numberedName, safeName } from './names';

fc.configureGlobal({ seed: 1, numRuns: 2000 });

const AWKWARD = [
  ...['.', '..', ' ', '/', '\\', ':', '\0', '\n', '\u00a0', '\u202e', '\ufeff', '\ud800'],
  ...['con', 'LPT1', '.txt', '.tar.gz', 'e', '\u0301', '👩‍🚀', 'é'.repeat(124), 'x'.repeat(250)],
];
const anyName = fc
  .array(fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 4 })))
  .map((parts) => parts.join(''));
const word = fc.stringMatching(/^[a-bd-kq-zÀ-Öа-я一-丯#%'_-]{1,20}$/);

test('U7 any name is made into a valid one, which then stays as it is', () => {
  fc.assert(
    fc.property(anyName, (name) => {
      const safe = safeName(name);
      assertValidName(safe);
      expect(safe).toBe(safe.normalize('NFC'));
      expect(safeName(safe)).toBe(safe);
    }),
  );
});

test('U7 an ordinary name keeps its script and its accents', () => {
  fc.assert(
    fc.property(word, word, (first, second) => {
      const name = `${first} ${second}.pdf`;
      expect(safeName(name)).toBe(name);
      expect(safeName(name.normalize('NFD'))).toBe(name);
    }),
  );
});

test('U7 shortening and numbering keep the extension', () => {
  fc.assert(
    fc.property(anyName, fc.integer({ min: 1, max: 1e6 }), (stem, nth) => {
      expect(extensionOf(numberedName(safeName(`a${stem}.csv`), nth))).toBe('.csv');
    }),
  );
});

test('U7 each number gives another valid name', () => {
  const kind = fc.constantFrom('file', 'folder');
  fc.assert(
    fc.property(anyName, fc.integer({ min: 2, max: 1e6 }), kind, (name, nth, kind) => {
      const numbered = numberedName(safeName(name), nth, kind);
      assertValidName(numbered);
      expect(numbered).not.toBe(numberedName(safeName(name), nth + 1, kind));
    }),
  );
});

test('names that a person would type alike have one key', () => {
  fc.assert(
    fc.property(word, word, (first, second) => {
      const lookAlike = `${first.toUpperCase()}\u202f\u200e${second.normalize('NFD')}`;
      expect(nameKey(lookAlike)).toBe(nameKey(`${first} ${second}`));
    }),
  );
});
