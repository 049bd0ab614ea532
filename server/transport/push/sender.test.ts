import { expect, test } from 'vitest';
import { suits } from './sender';

test('Safari is sent questions, but no "Answered", which it could not take away', () => {
  const [apple, google] = ['https://web.push.apple.com/a', 'https://fcm.googleapis.com/a'];
  expect(suits(apple, { kind: 'question' })).toBe(true);
  expect(suits(apple, { kind: 'answered' })).toBe(false);
  expect(suits(google, { kind: 'answered' })).toBe(true);
});
