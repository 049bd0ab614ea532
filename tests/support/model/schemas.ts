// What each provider refuses in a tool's schema, in its own words.
import { check } from './script';

export type Schema = Record<string, unknown>;

function nodesOf(schema: unknown): Schema[] {
  if (typeof schema !== 'object' || !schema) return [];
  const { properties = {}, items, anyOf, oneOf, allOf } = schema as Schema;
  const children = [Object.values(properties as object), items, anyOf, oneOf, allOf].flat();
  return [schema as Schema, ...children.flatMap(nodesOf)];
}

export function checkForAnthropic(schema: Schema, at: number) {
  const place = `tools.${at}.custom.input_schema`;
  check(
    !schema.anyOf && !schema.oneOf && !schema.allOf,
    `${place}: input_schema does not support oneOf, allOf, or anyOf at the top level`,
  );
  check(
    Object.keys(schema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key)),
    `${place}.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`,
  );
  const isOlderDraft = ({ items, required, exclusiveMinimum }: Schema) =>
    Array.isArray(items) || [required, exclusiveMinimum].some((each) => typeof each === 'boolean');
  check(
    !nodesOf(schema).some(isOlderDraft),
    `${place}: JSON schema is invalid. It must match JSON Schema draft 2020-12`,
  );
}

export function checkForOpenAi(schema: Schema, name: string) {
  const isBadList = ({ type, items }: Schema) =>
    type === 'array' && (!items || Array.isArray(items));
  check(
    !nodesOf(schema).some(isBadList),
    `Invalid schema for function '${name}': array schema missing items`,
  );
}

export function checkForGemini(schema: Schema | undefined, at: number) {
  const place = `GenerateContentRequest.tools[0].function_declarations[${at}].parameters`;
  for (const { type, items, required = [], properties = {} } of nodesOf(schema)) {
    check((type === 'array') === !!items && !Array.isArray(items), `${place}.items: missing field`);
    check(
      (required as string[]).every((name) => name in (properties as object)),
      `${place}.required[0]: property is not defined`,
    );
  }
}
