// Any JSON Schema, rewritten in the part of it that every provider takes. What that loses, the
// tool's own server still checks.
import { unescape } from 'node:querystring';
import type { JsonSchema } from '../tool';

/** References are written out in place, which can multiply a schema's size. */
const MOST_NODES = 1500;
/** The keywords that go as they are, by the type that their value must have. */
const KEPT: Record<string, RegExp> = {
  string: /^(description|format|pattern)$/,
  number: /^((min|max)(imum|Length|Items)|exclusiveM(in|ax)imum|multipleOf)$/,
};
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];

type Properties = Record<string, JsonSchema>;

/** Anthropic and OpenAI refuse alternatives at the top, so those become one object. */
export function plainSchemaOf(root: JsonSchema): JsonSchema & { properties: Properties } {
  const { anyOf, ...schema } = plain(root, { root, nodes: MOST_NODES }, ['#']);
  const variants = listOf(anyOf) as JsonSchema[];
  const properties = joined([schema, ...variants]);
  const needs = variants.map(({ required }) => listOf(required));
  const always = needs[0]?.filter((name) => needs.every((each) => each.includes(name))) ?? [];
  const required = [...new Set([...listOf(schema.required), ...always])];
  const choices = new Set(needs.map((names) => `(${names.join(', ')})`));
  return {
    ...(variants.length === 0 && schema),
    ...(choices.size > 1 && { description: `Needs one of: ${[...choices].join(' or ')}` }),
    type: 'object',
    properties,
    ...(required.length > 0 && { required }),
  };
}

function plain(
  given: unknown,
  of: { root: JsonSchema; nodes: number },
  open: string[],
): JsonSchema {
  const { $ref, ...node } = objectOf(given);
  const inner = (child: unknown): JsonSchema => plain(child, of, open);
  of.nodes--;
  if (typeof $ref === 'string') {
    const target = resolve($ref, of.root);
    if (of.nodes > 0 && !open.includes($ref))
      return plain({ ...target, ...node }, of, [...open, $ref]);
    return inner({ type: target.type, description: node.description ?? target.description });
  }

  const types = listOf(node.type).filter((type) => TYPES.includes(type as string));
  const values = 'const' in node ? [node.const] : listOf(node.enum);
  const isKept = ([key, value]: [string, unknown]): boolean =>
    key === 'default' || KEPT[typeof value]?.test(key) === true;
  const schema = Object.fromEntries(Object.entries(node).filter(isKept));
  if (values.length > 0) return { ...schema, ...oneOf(enumsOf(values, types)) };
  if (types.length > 1) {
    const typed = types.map((type) =>
      type === 'null' ? { type } : inner({ ...node, type, description: undefined }),
    );
    return { description: schema.description, anyOf: typed };
  }

  const [type = node.properties ? 'object' : node.items ? 'array' : undefined] = types;
  if (type) schema.type = type;
  // A tuple becomes a list of any of its members' kinds.
  if (type === 'array')
    schema.items = oneOf([...listOf(node.prefixItems), ...listOf(node.items)].map(inner));
  const alternatives = [...listOf(node.anyOf), ...listOf(node.oneOf)]
    .map(inner)
    // Gemini refuses a name that is required and not defined beside it. At the top, all are joined.
    .filter((each) => each.properties ?? (!each.required || given === of.root));
  if (alternatives.length > 0) schema.anyOf = alternatives.flatMap((each) => each.anyOf ?? each);
  if (type && type !== 'object') return schema;

  const more = node.additionalProperties;
  if (more !== undefined)
    schema.additionalProperties = typeof more === 'boolean' ? more : inner(more);
  const own = Object.entries(objectOf(node.properties)).map(([name, child]) => [
    name,
    inner(child),
  ]);
  const parts = [
    ...listOf(node.allOf).map(inner),
    { properties: Object.fromEntries(own) as object, required: node.required },
  ];
  const properties = joined(parts);
  const required = [...new Set(parts.flatMap((part) => listOf(part.required)))].filter(
    (name) => typeof name === 'string' && (own.length === 0 || name in properties),
  );
  return Object.assign(
    {},
    ...parts.slice(0, -1),
    schema,
    Object.keys(properties).length > 0 && { properties },
    required.length > 0 && { required },
  ) as JsonSchema;
}

/** Gemini takes only an enum whose values have one type. */
function enumsOf(values: unknown[], declared: unknown[]): JsonSchema[] {
  const kindOf = (value: unknown): string =>
    value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
  return [...new Set(values.map(kindOf))].map((kind) => {
    const own = values.filter((value) => kindOf(value) === kind);
    const isWhole = declared.includes('integer') && own.every(Number.isInteger);
    if (kind === 'null') return { type: kind };
    if (typeof own[0] !== 'object') return { type: isWhole ? 'integer' : kind, enum: own };
    return {
      type: kind,
      description: `One of ${JSON.stringify(own)}`,
      ...(kind === 'array' && { items: {} }),
    };
  });
}

/** The properties of all. One that several define may take any of their forms. */
function joined(schemas: JsonSchema[]): Properties {
  const all = schemas.flatMap(({ properties }) =>
    Object.entries(objectOf(properties) as Properties),
  );
  const formsOf = (name: string): JsonSchema[] =>
    all.flatMap(([key, form]) => (key === name ? [form] : []));
  return Object.fromEntries(all.map(([name]) => [name, oneOf(formsOf(name))]));
}

function oneOf(schemas: JsonSchema[]): JsonSchema {
  const anyOf = [...new Map(schemas.map((each) => [JSON.stringify(each), each])).values()];
  return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {});
}

function resolve(pointer: string, root: JsonSchema): JsonSchema {
  const keys = unescape(pointer).split('/').slice(1);
  const step = (node: JsonSchema, key: string): JsonSchema =>
    objectOf(node[key.replaceAll('~1', '/').replaceAll('~0', '~')]);
  return /^#(\/|$)/.test(pointer) ? keys.reduce(step, root) : {};
}

function objectOf(value: unknown): JsonSchema {
  return typeof value === 'object' && value !== null ? (value as JsonSchema) : {};
}

function listOf(value: unknown): unknown[] {
  return value === undefined || value === null || typeof value === 'boolean' ? [] : [value].flat();
}
