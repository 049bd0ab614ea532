import { expect, test } from 'vitest';
import { HELLO, setUp } from '../../../tests/support/model/remote';
import { definitionOf } from '../tool';
import { argumentsOf, declarationOf } from './declaration';

const text = { type: 'string' };
const SCHEMAS = {
  tuple: { properties: { at: { type: 'array', items: [text, { type: 'number' }] } } },
  odata: { properties: { $filter: text, _filter: text, 'ids[]': text }, required: ['$filter'] },
  reference: { properties: { from: text, to: { $ref: '#/properties/from', description: 'End' } } },
  recursive: { properties: { children: { type: 'array', items: { $ref: '#' } } } },
  enums: {
    properties: {
      size: { enum: ['auto', 1, 2] },
      kind: { type: 'string', enum: ['a', null] },
      pair: { const: [1, 2] },
    },
  },
  loose: {
    properties: {
      tags: { type: ['string', 'array', 'null'], items: text },
      count: { type: 'integer', minimum: 0, exclusiveMinimum: true, required: true },
      any: true,
      either: {
        properties: { a: text, b: text },
        anyOf: [{ required: ['a'] }, { required: ['b'] }],
      },
    },
    required: ['tags', 'gone'],
  },
  variants: {
    $defs: { add: { properties: { op: { const: 'add' }, name: text }, required: ['op', 'name'] } },
    oneOf: [
      { $ref: '#/$defs/add' },
      { properties: { op: { const: 'drop' }, id: text }, required: ['op', 'id'] },
    ],
  },
  parts: { allOf: [{ properties: { a: text }, required: ['a'] }, { properties: { b: text } }] },
};
const toolOf = (name: keyof typeof SCHEMAS) =>
  ({ name, inputSchema: { type: 'object', ...SCHEMAS[name] } }) as never;
const declared = (name: keyof typeof SCHEMAS) => declarationOf('crm', toolOf(name)).inputSchema;
const WIRES = ['anthropic', 'chat-completions', 'google', 'responses'] as const;

test.each(WIRES)('%s takes every ordinary schema', async (wire) => {
  const { server, ask } = await setUp(wire);
  const names = Object.keys(SCHEMAS) as (keyof typeof SCHEMAS)[];
  const tools = names.map((name) => definitionOf(declarationOf('crm', toolOf(name))));

  await ask([HELLO], { tools });

  expect(server.rejections).toEqual([]);
  expect(server.requests[0]?.tools).toHaveLength(names.length);
});

test.each(WIRES)('a tool that %s still refuses is left out, and named', async (wire) => {
  const { server, ask, events } = await setUp(wire);
  const tools = [
    { name: 'crm__fine', description: 'Fine', parameters: { type: 'object' } },
    { name: 'crm__odd', description: 'Odd', parameters: { type: 'object', ...SCHEMAS.tuple } },
  ];

  await ask([HELLO], { tools });
  await ask([HELLO], { tools });

  expect(server.rejections).toHaveLength(1);
  expect(server.requests.map((request) => request.tools)).toEqual([['crm__fine'], ['crm__fine']]);
  const notes = events.flatMap((event) => (event.type === 'note' ? event.text : []));
  expect(notes).toEqual(Array(2).fill(expect.stringContaining('refused crm__odd,')));
});

test('a rewritten schema keeps its meaning, and a call gets its own names back', () => {
  expect(declared('reference').properties).toMatchObject({ to: { ...text, description: 'End' } });
  expect(declared('variants')).toMatchObject({
    properties: { op: { anyOf: [{ enum: ['add'] }, { enum: ['drop'] }] }, name: text, id: text },
    required: ['op'],
  });
  expect(declared('parts')).toMatchObject({ properties: { a: text, b: text }, required: ['a'] });
  expect(declared('odata').required).toEqual(['_filter2']);
  expect(argumentsOf(toolOf('odata'), { _filter2: 'a', _filter: 'b', ids__: 'c' })).toEqual({
    $filter: 'a',
    _filter: 'b',
    'ids[]': 'c',
  });
});
