import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toJSONSchema } from 'zod/mini';
import { ClientMessage, ServerMessage } from '#protocol/messages';
import { REPOSITORY } from '../support/server';

const page = readFileSync(join(REPOSITORY, 'docs/maintainers/sync-protocol.md'), 'utf8');

/** Every field, and every fixed value such as a type or a topic. */
function namesIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || !schema) return [];
  const { properties = {}, const: value = [], enum: values = [] } = schema as Record<string, never>;
  return [Object.keys(properties), value, values, ...Object.values(schema).map(namesIn)].flat();
}

test('the manual names every message and field of the schema', () => {
  const names = new Set(
    [ClientMessage, ServerMessage].flatMap((one) => namesIn(toJSONSchema(one))),
  );
  const code = page.match(/```.*?```|`.*?`/gs)!.join(' ');
  const shown = new Set(code.match(/[\w-]+/g));

  expect([...names]).toEqual(expect.arrayContaining(['hello', 'listSince', 'approvals']));
  expect([...names].filter((name) => !shown.has(name))).toEqual([]);
});

test("the manual's examples are messages of the schema, with no field that it lacks", () => {
  const examples = [...page.matchAll(/^([→←]) (\{.*)$/gm)];
  expect(examples.length).toBeGreaterThan(20);
  for (const [, arrow, text] of examples) {
    const json = JSON.parse(text!.replaceAll('"…"', `"${'0'.repeat(64)}"`).replaceAll(',…', ''));
    expect((arrow === '→' ? ClientMessage : ServerMessage).parse(json)).toEqual(json);
  }
});
