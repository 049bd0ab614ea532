// `.agents/mcp.json`, in the shape that other apps use. Fields that Holdall does not know are kept.
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { parse } from '#protocol/schema';
import { ignoring } from '../../storage/disk';
import { replaceFile } from '../../storage/durable';

const VARIABLE = /\$\{(?:env:)?(input:[\w.-]+|\w+)(?::-([^}]*))?\}/g;

const Words = z.record(z.string(), z.coerce.string());
const Common = z.object({
  disabled: z.boolean().optional(),
  /** How long it may take to start, or be silent during a call. */
  timeoutSeconds: z.number().positive().max(43_200).default(120),
});
const Program = Common.extend({
  command: z.string().min(1),
  args: z.array(z.coerce.string()).default([]),
  env: Words.default({}),
  cwd: z.string().optional(),
});
const Remote = Common.extend({
  url: z.union(
    [z.url({ protocol: /^https?$/ }), z.string().includes('${')],
    'It must be an http or https address',
  ),
  type: z.string().optional(),
  headers: Words.default({}),
});
export type ProgramConfig = z.infer<typeof Program>;
export type ServerConfig = ProgramConfig | z.infer<typeof Remote>;

type Entries = Record<string, Record<string, unknown>>;

/** Throws what is wrong with one entry, which leaves the others in use. */
export function configOf(entry: Entries[string]): ServerConfig {
  if ('command' in entry) return parse(Program, entry);
  const url = entry.url ?? entry.serverUrl ?? entry.httpUrl;
  if (url === undefined) throw new HoldallError('bad-request', 'It needs a "command" or a "url"');
  return parse(Remote, { ...entry, url });
}

/**
 * Fills in `${NAME}`, `${NAME:-default}` and `${env:NAME}`, as other apps do. Pasted settings must
 * not be able to send Holdall's own secrets away (S1).
 */
export function withVariables(
  config: ServerConfig,
  environment: Record<string, string | undefined>,
): ServerConfig {
  const valueOf = (whole: string, name: string, fallback?: string): string => {
    const isOwn = /^(HOLDALL_|(ANTHROPIC|OPENAI|GEMINI)_API_KEY$)/.test(name);
    const value = isOwn ? undefined : environment[name === 'userHome' ? 'HOME' : name];
    const filled = value || (fallback ?? value);
    if (filled !== undefined) return filled;
    const cause = isOwn
      ? "is Holdall's own, and is not passed on"
      : "is not set in Holdall's environment";
    throw new HoldallError('bad-request', `${whole} ${cause}. Write the value in its place`);
  };
  return JSON.parse(JSON.stringify(config), (_, value: unknown) =>
    typeof value === 'string' ? value.replace(VARIABLE, valueOf) : value,
  ) as ServerConfig;
}

export function targetOf(config: ServerConfig): string {
  return 'url' in config ? config.url : [config.command, ...config.args].join(' ');
}

/** Takes a whole settings file, its list of servers, or one `"name": {…}` out of that list. */
export async function parseServers(text: string): Promise<Entries> {
  return (await parseDocument(text, 'The text')).entries;
}

export class ServerFile {
  constructor(private readonly path: string) {}

  async read(): Promise<Entries> {
    return (await this.#document()).entries;
  }

  /** A file that cannot be read is never overwritten. It holds keys, so only its owner reads it. */
  async edit(change: (entries: Entries) => void): Promise<void> {
    const { rest, entries } = await this.#document();
    change(entries);
    const text = `${JSON.stringify({ ...rest, mcpServers: entries }, null, 2)}\n`;
    await replaceFile(this.path, text, 0o600);
  }

  async #document(): Promise<ServerDocument> {
    const text = await readFile(this.path, 'utf8').catch(ignoring('ENOENT'));
    return text?.trim() ? parseDocument(text, '.agents/mcp.json') : { rest: {}, entries: {} };
  }
}

interface ServerDocument {
  rest: object;
  entries: Entries;
}

async function parseDocument(text: string, what: string): Promise<ServerDocument> {
  const { default: json5 } = await import('json5');
  let value: Record<string, unknown>;
  try {
    value = json5.parse(/^\s*"/.test(text) ? `{${text}\n}` : text);
  } catch (error) {
    const { lineNumber } = error as { lineNumber: number };
    throw new HoldallError('bad-request', `${what} is not valid JSON: see line ${lineNumber}`);
  }
  const { mcpServers, servers, ...rest } = value ?? {};
  const listed = mcpServers ?? servers;
  const entries = z.record(z.string(), z.looseObject({})).safeParse(listed ?? value).data;
  if (entries) return { rest: listed ? rest : {}, entries };
  const shape = '{"mcpServers": {"NAME": {"command": …}}}';
  throw new HoldallError('bad-request', `${what} does not list servers by name, as in ${shape}`);
}
