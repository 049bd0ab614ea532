import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Tool as McpTool } from '@modelcontextprotocol/client';
import pLimit from 'p-limit';
import { HoldallError, messageOf } from '#protocol/errors';
import type { McpServerChange, McpServerList, McpServerStatus } from '#protocol/mcp';
import { requestTokens } from '../../models/tokens';
import type { Host, HostOptions } from '../../sandbox/host';
import type { CoreDeps } from '../../storage/core-deps';
import { ProjectTools } from '../project-tools';
import { definitionOf, type Tool } from '../tool';
import { Choices } from './choices';
import { Connection } from './connection';
import { argumentsOf, declarationOf } from './declaration';
import { resultOf } from './result';
import { configOf, parseServers, ServerFile, targetOf } from './server-file';

/** How long a run waits for a server that has just been started. */
const WAIT_MS = 5000;
const RETRY_MS = 60_000;
/** OpenAI takes 128 tools, and some are Holdall's own. */
const MOST_TOOLS = 110;

/** The servers in `.agents/mcp.json`, and their tools as the agent's. */
export class McpServers {
  readonly #file: ServerFile;
  readonly #choices: Choices;
  readonly #inTurn = pLimit(1);
  readonly #ending = new Set<Promise<void>>();
  /** A status stands for one that is off or wrongly described. */
  #servers = new Map<string, Connection | McpServerStatus>();
  #problem: string | undefined;
  #isClosed = false;

  constructor(
    private readonly core: CoreDeps,
    private readonly host: Host,
    private readonly environment: HostOptions['environment'],
    private readonly inProjects: ProjectTools,
  ) {
    this.#file = new ServerFile(core.layout.mcpServers);
    this.#choices = new Choices(core.settings);
  }

  /** Before a run: follows the file, and gives servers that are starting a moment. */
  async prepare(): Promise<void> {
    await this.#update();
    const waits = this.#connections().map(async (connection) => {
      const age = Date.now() - connection.startedAt;
      if (connection.state === 'failed' && age > RETRY_MS) void connection.start();
      else if (connection.state === 'starting' && age < WAIT_MS) {
        await Promise.race([connection.start(), sleep(WAIT_MS - age, null, { ref: false })]);
      }
    });
    await Promise.all(waits);
  }

  tools(): Tool[] {
    return this.#toolsThatAreOn().slice(0, MOST_TOOLS);
  }

  async list(): Promise<McpServerList> {
    await this.#update();
    const { length } = this.#toolsThatAreOn();
    const excess = `${length} tools are on, and the model gets only the first ${MOST_TOOLS}`;
    return {
      problem: this.#problem ?? (length > MOST_TOOLS ? excess : undefined),
      servers: [...this.#servers.values()].map((server) =>
        server instanceof Connection ? this.#statusOf(server) : server,
      ),
    };
  }

  /** All or none. A server of the same name is never replaced, as its keys would be lost. */
  async add(text: string): Promise<void> {
    const added = await parseServers(text);
    await this.#update((entries) => {
      if (Object.keys(added).length === 0) throw refusal('The text lists no server');
      for (const [name, entry] of Object.entries(added)) {
        if (!name.trim()) throw refusal('A server needs a name');
        if (Object.hasOwn(entries, name)) throw refusal(`"${name}" is here already`);
        const lastError = statusWithout(name, entry)?.lastError;
        if (lastError) throw refusal(`"${name}": ${lastError}`);
        entries[name] = entry;
      }
    });
  }

  async remove(name: string): Promise<void> {
    await this.#update((entries) => delete entries[name]);
    this.#choices.forget(name);
  }

  async change(name: string, { isOn, tool }: McpServerChange): Promise<void> {
    await this.#update();
    const server = this.#servers.get(name);
    if (!server) throw new HoldallError('not-found', `There is no MCP server "${name}"`);
    if (tool && server instanceof Connection) {
      const target = targetOf(server.config);
      if (tool.isOn !== undefined) this.#choices.set(name, target, 'off', tool.name, !tool.isOn);
      if (tool.isAlways === false) this.#choices.set(name, target, 'always', tool.name, false);
    }
    if (isOn === undefined) return;
    await this.#update((entries) => {
      entries[name] = { ...entries[name], disabled: isOn ? undefined : true };
      this.#end(name);
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#inTurn(() => [...this.#servers.keys()].forEach((name) => this.#end(name)));
    await Promise.all(this.#ending);
  }

  /** Starts and ends servers to match the file. While it is unreadable, those that run go on. */
  #update(edit?: Parameters<ServerFile['edit']>[0]): Promise<void> {
    return this.#inTurn(async () => {
      if (edit) await this.#file.edit(edit);
      this.#problem = undefined;
      const entries = await this.#file.read().catch((error: unknown) => {
        this.#problem = messageOf(error);
      });
      if (!entries || this.#isClosed) return;
      const servers = new Map(
        Object.entries(entries).map(([name, entry]) => [name, this.#serverFor(name, entry)]),
      );
      for (const [name, server] of this.#servers) if (servers.get(name) !== server) this.#end(name);
      this.#servers = servers;
      if (edit) this.#announce();
    });
  }

  #serverFor(name: string, entry: Record<string, unknown>): Connection | McpServerStatus {
    const status = statusWithout(name, entry);
    if (status) return status;
    const [config, known] = [configOf(entry), this.#servers.get(name)];
    if (known instanceof Connection && isDeepStrictEqual(known.config, config)) return known;
    const place = { host: this.host, folder: this.core.layout.dir, environment: this.environment };
    const connection = new Connection(name, config, place, () => this.#announce());
    void connection.start();
    return connection;
  }

  #end(name: string): void {
    const server = this.#servers.get(name);
    this.#servers.delete(name);
    if (!(server instanceof Connection)) return;
    const ending = server.close().finally(() => this.#ending.delete(ending));
    this.#ending.add(ending);
  }

  #announce(): void {
    this.core.notices.emit({ topic: 'settings' });
  }

  #connections(): Connection[] {
    return [...this.#servers.values()].filter((server) => server instanceof Connection);
  }

  #toolsThatAreOn(): Tool[] {
    return this.#connections().flatMap((connection) => {
      const { off } = this.#choices.of(connection.name, targetOf(connection.config));
      const once = new Map(connection.tools.map((tool) => [tool.name, tool]));
      const on = [...once.values()].filter(({ name }) => !off.includes(name));
      return on.map((tool) => this.#toolOf(connection, tool));
    });
  }

  #toolOf(connection: Connection, tool: McpTool): Tool {
    const declaration = declarationOf(connection.name, tool);
    const [server, target] = [connection.name, targetOf(connection.config)];
    return {
      ...declaration,
      // Whatever the server hints, it may change the workspace.
      readOnly: false,
      run: async (given, call) => {
        if (typeof given !== 'object' || !given || Array.isArray(given)) {
          throw refusal('The arguments must be a JSON object');
        }
        const input = argumentsOf(tool, given);
        const isAlways = this.#choices.of(server, target).always.includes(tool.name);
        const request = { server, target, tool: tool.name, input, isAlways };
        const { deps } = await this.inProjects.of(call.projectId);
        const decision = await deps.policy.permitOutsideTool(declaration.name, request, call);
        if (decision === 'always') this.#choices.set(server, target, 'always', tool.name, true);
        call.onStart?.();
        return resultOf(tool.name, await connection.call(tool.name, input, call), deps, call);
      },
    };
  }

  #statusOf({ name, config, state, lastError, tools }: Connection): McpServerStatus {
    const target = targetOf(config);
    const { off, always } = this.#choices.of(name, target);
    const statuses = tools.map((tool) => {
      const definition = definitionOf(declarationOf(name, tool));
      return {
        name: tool.name,
        description: definition.description,
        isOn: !off.includes(tool.name),
        isAlways: always.includes(tool.name),
        tokens: requestTokens({ system: '', messages: [], tools: [definition] }),
      };
    });
    return { name, target, state, lastError, tools: statuses };
  }
}

/** Nothing for an entry that is to be started. */
function statusWithout(name: string, entry: Record<string, unknown>): McpServerStatus | undefined {
  try {
    const config = configOf(entry);
    if (config.disabled) return { name, target: targetOf(config), state: 'off', tools: [] };
  } catch (error) {
    return { name, target: '', state: 'failed', lastError: messageOf(error), tools: [] };
  }
}

function refusal(message: string): HoldallError {
  return new HoldallError('bad-request', message);
}
