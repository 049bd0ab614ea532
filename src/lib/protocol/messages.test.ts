import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseClientMessage, parseJson, parseServerMessage, Subject } from './messages';

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const hash = 'ab'.repeat(32);
const fence = { device: 'phone', epoch: 3 };
const FROM_CLIENT = [
  { type: 'hello', version: 1 },
  { type: 'start', stream: 1, id: 'a', name: 'a.txt', size: 5, into: 'docs', hash, fence },
  { type: 'block', stream: 1, index: 0, hash },
  { type: 'copy', stream: 1, index: 0 },
  { type: 'end', stream: 1 },
  { type: 'cancel', ids: ['a'] },
  { type: 'apply', id: 'a', operation: { type: 'delete', path: 'a.txt', version: null }, fence },
  { type: 'follow', conversationId: 'a', after: 0 },
];
const FROM_SERVER = [
  { type: 'progress', stream: 1, offset: 5 },
  { type: 'complete', stream: 1, path: 'temp/a.txt', size: 5 },
  { type: 'applied', id: 'a', outcome: { path: 'a.txt' } },
  { type: 'error', code: 'from-the-future', message: 'No', stream: 1 },
];

/** A good message with one field removed, or set to anything at all. */
function damaged(messages: object[]) {
  return fc
    .tuple(fc.constantFrom(...messages), fc.nat(), fc.option(fc.jsonValue(), { nil: undefined }))
    .map(([message, nth, value]) => {
      const field = Object.keys(message)[nth % Object.keys(message).length];
      return { field, text: JSON.stringify({ ...message, [field]: value }) };
    });
}

test('fields that a newer peer adds are passed over', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (newer) => {
      for (const message of FROM_CLIENT) {
        expect(parseClientMessage({ ...message, newer })).toEqual(message);
      }
      for (const message of FROM_SERVER) {
        expect(parseServerMessage(parseJson(JSON.stringify({ ...message, newer })))).toEqual(
          message,
        );
      }
    }),
    { numRuns: 100 },
  );
});

test('a damaged client message is read as it stands, or refused by naming the field', () => {
  fc.assert(
    fc.property(damaged(FROM_CLIENT), ({ field, text }) => {
      const json = parseJson(text) as object;
      let message;
      try {
        message = parseClientMessage(json);
      } catch (error) {
        expect(error).toMatchObject({ code: 'bad-message' });
        return void expect(error.message).toMatch(new RegExp(`^"${field}[".]`));
      }
      expect(message).toEqual(json);
    }),
  );
});

test('any other text is refused as a bad message, and its subject can still be read', () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), fc.jsonValue(), (text, id) => {
      expect(() => parseClientMessage(parseJson(text))).toThrow(
        expect.objectContaining({ code: 'bad-message' }),
      );
      expect(Subject.parse({ stream: 7, id }).stream).toBe(7);
      expect(Subject.parse(id)).toBeTypeOf('object');
    }),
  );
});

test('the app reads a server message as it stands, or passes over it', () => {
  const anyText = fc.oneof(
    damaged(FROM_SERVER).map(({ text }) => text),
    fc.json(),
  );
  fc.assert(
    fc.property(anyText, (text) => {
      const message = parseServerMessage(JSON.parse(text));
      if (message) expect(JSON.parse(text)).toMatchObject(message);
    }),
  );
});
