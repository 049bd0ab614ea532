import { expect, test } from 'vitest';
import { AllowedFileExtensions } from '#protocol/extensions';
import { LIMITS } from '#protocol/limits';
import { planIntake } from './intake';

test.each([
  ['folder/a.txt', LIMITS.filesInDrop, /more than the 100,000 .* an archive/],
  ['a.txt', LIMITS.attachments, /more than the 10,000 .* their folder/],
])('a drop of too many like %s is refused, with what to do', (path, limit, advice) => {
  const picked = new Array(limit + 1).fill({ path, file: new File([], 'a.txt') });
  const place = { in: 'draft', draftId: 'new' } as const;
  expect(() => planIntake(picked, { place }, new AllowedFileExtensions())).toThrow(advice);
});
