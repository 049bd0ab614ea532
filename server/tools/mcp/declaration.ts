// Another server's tool, declared so that every provider takes it. One that a provider refused
// would fail each request, whether the model used it or not.
import { createHash } from 'node:crypto';
import type { Tool as McpTool } from '@modelcontextprotocol/client';
import type { Declaration, JsonSchema } from '../tool';

const NAME_CHARS = 64;
const DESCRIPTION_CHARS = 2000;
/** No part holds `__`, so no two pairs join to the same name. */
const PLAIN_PART = /^[a-z][a-z\d-]*(_[a-z\d-]+)*$/i;

export function declarationOf(server: string, tool: McpTool): Declaration {
  return {
    name: nameOf(server, tool.name),
    description: (tool.description ?? tool.title ?? tool.name).slice(0, DESCRIPTION_CHARS),
    inputSchema: plainSchemaOf(tool.inputSchema),
  };
}

function nameOf(server: string, tool: string): string {
  const joined = `${server}__${tool}`;
  if (joined.length <= NAME_CHARS && PLAIN_PART.test(server) && PLAIN_PART.test(tool))
    return joined;
  const plain = (text: string): string => text.replace(/[^a-z\d-]+/gi, '_');
  const start = plain(server).replace(/^(?![a-z])/i, 'mcp');
  const hash = createHash('sha256').update(`${server}\n${tool}`).digest('hex').slice(0, 6);
  return `${`${start.slice(0, 20)}__${plain(tool)}`.slice(0, NAME_CHARS - 7)}_${hash}`;
}

/** Anthropic and OpenAI refuse alternatives at the top, and OpenAI a list without `items`. */
function plainSchemaOf({ anyOf, oneOf, allOf, ...schema }: JsonSchema): JsonSchema {
  const alternatives = [anyOf, oneOf, allOf, schema].flat() as (JsonSchema | undefined)[];
  const properties = Object.assign({}, ...alternatives.map((each) => each?.properties)) as object;
  const withItems = (_: string, value: JsonSchema | null): unknown =>
    value?.type === 'array' ? { items: {}, ...value } : value;
  return JSON.parse(
    JSON.stringify({ ...schema, type: 'object', properties }, withItems),
  ) as JsonSchema;
}
