// Another server's tool, declared so that every provider takes it. One that a provider refused
// would fail each request, whether the model used it or not.
import { createHash } from 'node:crypto';
import type { Tool as McpTool } from '@modelcontextprotocol/client';
import type { Declaration, JsonSchema } from '../tool';
import { plainSchemaOf } from './schema';

const NAME_CHARS = 64;
const DESCRIPTION_CHARS = 2000;
/** No part holds `__`, so no two pairs join to the same name. */
const PLAIN_PART = /^[a-z][a-z\d-]*(_[a-z\d-]+)*$/i;

export function declarationOf(server: string, tool: McpTool): Declaration {
  const { required = [], ...schema } = plainSchemaOf(tool.inputSchema);
  const all = propertiesOf(tool);
  const needed = all.filter(({ name }) => (required as string[]).includes(name));
  return {
    name: nameOf(server, tool.name),
    description: (tool.description ?? tool.title ?? tool.name).slice(0, DESCRIPTION_CHARS),
    inputSchema: {
      ...schema,
      properties: Object.fromEntries(all.map(({ shown, schema }) => [shown, schema])),
      ...(needed.length > 0 && { required: needed.map(({ shown }) => shown) }),
    },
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

/** A call's arguments, under the names that the server knows. */
export function argumentsOf(tool: McpTool, input: object): object {
  const names = new Map(propertiesOf(tool).map(({ shown, name }) => [shown, name]));
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [names.get(key) ?? key, value]),
  );
}

/** Anthropic refuses a name such as `$filter` or `ids[]`, so the model is shown another. */
function propertiesOf(tool: McpTool): { name: string; shown: string; schema: JsonSchema }[] {
  const { properties } = plainSchemaOf(tool.inputSchema);
  const taken = new Set(Object.keys(properties));
  return Object.entries(properties).map(([name, schema]) => {
    if (/^[\w.-]{1,64}$/.test(name)) return { name, shown: name, schema };
    const plain = name.replace(/[^\w.-]/g, '_').slice(0, NAME_CHARS - 4) || '_';
    let shown = plain;
    for (let number = 2; taken.has(shown); number++) shown = plain + number;
    taken.add(shown);
    const description = `${name}: ${(schema.description as string | undefined) ?? ''}`;
    return { name, shown, schema: { ...schema, description } };
  });
}
