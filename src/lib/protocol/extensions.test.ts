import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AllowedFileExtensions } from './extensions';

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const extension = fc.constantFrom('md', 'csv', 'exe', 'gz', '7z');
const extensions = fc.uniqueArray(extension);

test('U9 a name passes if its last extension, in any case, is listed and not excluded', () => {
  const rules = fc.record({ allowed: extensions, excluded: extensions, all: fc.boolean() });
  const stem = fc.oneof(fc.string(), fc.constantFrom('a.exe', 'a.md/b', ''));
  fc.assert(
    fc.property(rules, stem, fc.mixedCase(extension), ({ allowed, excluded, all }, stem, last) => {
      const list = [
        ...allowed.map((e) => `.${e}`),
        ...excluded.map((e) => `!.${e}`),
        all ? '*' : '',
      ];
      const lower = last.toLowerCase();
      const passes =
        (all || !allowed.length || allowed.includes(lower)) && !excluded.includes(lower);
      expect(new AllowedFileExtensions(list.join(', ')).refusal(`${stem}.${last}`)).toBe(
        passes ? undefined : `Extension not allowed: .${lower}`,
      );
    }),
  );
});

test('U9 a name without an extension passes only where all do', () => {
  expect(new AllowedFileExtensions().refusal('a.exe/Makefile')).toBeUndefined();
  expect(new AllowedFileExtensions('.md').refusal('a.md/Makefile')).toMatch(/\(none\)$/);
});

test('U9 any list is either understood, or refused by naming the rule at fault', () => {
  const list = fc.string({ unit: fc.constantFrom(...'.,!* /\\aZ') });
  fc.assert(
    fc.property(list, (list) => {
      try {
        new AllowedFileExtensions(list);
      } catch (error) {
        expect(error).toMatchObject({ code: 'bad-request' });
        expect(list).toContain(/^"(.+)" is not an extension rule/.exec(error.message)![1]);
      }
    }),
  );
});
