import type { CallToolResult, Client, Tool as McpTool } from '@modelcontextprotocol/client';
import { HoldallError, messageOf } from '#protocol/errors';
import type { McpServerStatus } from '#protocol/mcp';
import { unlessAborted } from '../../storage/concurrency';
import type { ToolCaller } from '../tool';
import type { Opening } from './open-client';
import type { ServerConfig } from './server-file';

const STDERR_CHARS = 600;

/** One MCP server. Its tools stay listed when it dies, and the next call starts it again. */
export class Connection {
  state: Exclude<McpServerStatus['state'], 'off'> = 'starting';
  lastError: string | undefined;
  tools: McpTool[] = [];
  startedAt = 0;
  #client: Promise<Client> | undefined;
  #stderr = '';
  #openCalls = 0;
  /** Resolves when the program that was last found hung has ended. */
  #ended: Promise<unknown> | undefined;
  readonly #closing = new AbortController();

  constructor(
    readonly name: string,
    readonly config: ServerConfig,
    private readonly place: Pick<Opening, 'host' | 'folder' | 'environment'>,
    private readonly onChange: () => void,
  ) {}

  /** Resolves when it is ready or has failed. */
  async start(): Promise<void> {
    await this.#connect().catch(() => undefined);
  }

  async call(name: string, input: object, call: ToolCaller): Promise<CallToolResult> {
    const send = (client: Client): Promise<CallToolResult> =>
      client.callTool(
        { name, arguments: { ...input } },
        {
          signal: call.signal,
          timeout: this.config.timeoutSeconds * 1000,
          resetTimeoutOnProgress: true,
          onprogress: ({ progress, total, message }) =>
            call.onOutput?.(`${message ?? (total ? `${progress} of ${total}` : progress)}\n`),
        },
      );
    this.#openCalls++;
    try {
      const client = await unlessAborted(this.#connect(), call.signal);
      return await send(client).catch(async (error: unknown) => {
        // A server that has restarted refuses the old session, and so has not run the call.
        if (![400, 404].includes(statusOf(error)) || !client.transport?.sessionId) throw error;
        await client.close();
        return send(await unlessAborted(this.#connect(), call.signal));
      });
    } catch (error) {
      call.signal.throwIfAborted();
      // It may still be at work on another call, whose own silence then tells.
      const isHung =
        (error as { code?: unknown }).code === 'REQUEST_TIMEOUT' && this.#openCalls === 1;
      if (isHung) this.#discard(error);
      this.lastError = this.#explain(error);
      this.onChange();
      // Without what it printed, which may quote its keys.
      const problem = `The MCP server "${this.name}" failed: ${this.#causeOf(error)}`;
      throw new HoldallError('unreachable', problem);
    } finally {
      this.#openCalls--;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#client?.then((client) => client.close()).catch(() => undefined);
    await this.#ended;
  }

  #discard(error: unknown): void {
    const closing = this.#client?.then((client) => {
      client.onclose = undefined;
      return client.close();
    });
    this.#ended = closing?.catch(() => undefined) ?? this.#ended;
    this.#fail(error);
  }

  #connect(): Promise<Client> {
    return (this.#client ??= this.#open());
  }

  async #open(): Promise<Client> {
    this.startedAt = Date.now();
    this.#stderr = '';
    this.#become('starting');
    try {
      const { openClient } = await import('./open-client');
      // The old program may hold a port or a lock.
      await this.#ended;
      this.#closing.signal.throwIfAborted();
      const client = await openClient(this.config, {
        ...this.place,
        signal: this.#closing.signal,
        onStderr: (text) => (this.#stderr = (this.#stderr + text).slice(-STDERR_CHARS)),
        onTools: (tools) => {
          this.tools = tools;
          this.onChange();
        },
      });
      client.onclose = () => this.#fail(new Error('it has stopped'));
      this.#become('ready');
      return client;
    } catch (error) {
      this.#fail(error);
      throw error;
    }
  }

  #fail(error: unknown): void {
    this.#client = undefined;
    this.lastError = this.#explain(error);
    this.#become('failed');
  }

  #become(state: Connection['state']): void {
    this.state = state;
    if (!this.#closing.signal.aborted) this.onChange();
  }

  #explain(error: unknown): string {
    const cause = this.#causeOf(error).replace(/^i(?=ts? )/, 'I');
    return [cause, this.#stderr.trim()].filter(Boolean).join('. It printed: ');
  }

  #causeOf(error: unknown): string {
    const { code, cause, name } = error as { code?: unknown; cause?: unknown; name?: string };
    if (code === 'ENOENT') return 'its command or folder was not found';
    if (code === 'CONNECTION_CLOSED') return 'it has stopped';
    if (code === 'REQUEST_TIMEOUT') return `it was silent for ${this.config.timeoutSeconds} s`;
    if (statusOf(error) === 401 || name === 'UnauthorizedError') {
      return 'it wants a key in "headers". Holdall cannot sign in with OAuth';
    }
    return (cause ? this.#causeOf(cause) : messageOf(error)).slice(0, STDERR_CHARS);
  }
}

function statusOf(error: unknown): number {
  return (error as { status?: number }).status ?? 0;
}
