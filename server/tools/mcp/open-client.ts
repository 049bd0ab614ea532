// The SDK's client on the right transport. It is large, so it loads with the first server.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  Client,
  ProtocolError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Tool as McpTool,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { HoldallError } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { installation } from '../../installation';
import { isWritable, type Host, type HostOptions } from '../../sandbox/host';
import { fetchOut } from '../../storage/outbound';
import { withVariables, type ProgramConfig, type ServerConfig } from './server-file';

/** One answer over stdio. A file comes as Base64, and often twice. */
const MESSAGE_BYTES = 256 * MiB;

export interface Opening {
  host: Host;
  /** For `${NAME}` in the settings. */
  environment: HostOptions['environment'];
  /** Where a program starts unless it says otherwise. */
  folder: string;
  signal: AbortSignal;
  onTools: (tools: McpTool[]) => void;
  onStderr: (text: string) => void;
}

export async function openClient(given: ServerConfig, opening: Opening): Promise<Client> {
  const config = withVariables(given, opening.environment);
  if ('url' in config) {
    return connect(config, opening, config.type === 'sse' ? 'legacy' : 'auto').catch(
      (error: unknown) => {
        // A server of the older kind refuses a POST to the address of its stream.
        if (![400, 404, 405].includes((error as { status?: number }).status ?? 0)) throw error;
        return connect({ ...config, type: 'sse' }, opening, 'legacy').catch(() =>
          Promise.reject(error as Error),
        );
      },
    );
  }
  // Asking a program for its revision first would start it twice, and most take the handshake.
  return connect(config, opening, 'legacy').catch((error: unknown) => {
    if (!(error instanceof ProtocolError)) throw error;
    return connect(config, opening, 'auto');
  });
}

async function connect(
  config: ServerConfig,
  opening: Opening,
  mode: 'auto' | 'legacy',
): Promise<Client> {
  const { signal, onTools } = opening;
  const client = new Client(
    { name: 'holdall', title: 'Holdall', version: installation.version },
    {
      logger: {},
      versionNegotiation: { mode },
      listChanged: { tools: { debounceMs: 0, onChanged: (_, tools) => tools && onTools(tools) } },
    },
  );
  const transport = transportOf(config, opening);
  const options = { signal, timeout: config.timeoutSeconds * 1000 };
  try {
    await client.connect(transport, options);
    const hasTools = client.getServerCapabilities()?.tools;
    onTools(hasTools ? (await client.listTools(undefined, options)).tools : []);
    // The stream would reconnect by itself, to a new session that has had no handshake.
    client.onerror = (error) => void (error instanceof SseError && client.close());
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

function transportOf(config: ServerConfig, { host, folder, onStderr }: Opening): Transport {
  if ('url' in config) {
    const Http = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Http(new URL(config.url), {
      requestInit: { headers: config.headers },
      fetch: fetchOut,
    });
  }
  const cwd = resolve(folder, config.cwd ?? '');
  assertBeyondAgent(config, cwd, host);
  const { command, args } = config;
  // The SDK adds HOME, USER and the like, and nothing else of the server's environment.
  const env = { ...host.environment, ...host.proxyEnvironment, ...config.env };
  const transport = new StdioClientTransport({
    command,
    args,
    env,
    cwd,
    stderr: 'pipe',
    maxBufferSize: MESSAGE_BYTES,
  });
  transport.stderr?.on('data', (bytes: Buffer) => onStderr(bytes.toString()));
  return transport;
}

/** A server runs outside the sandbox, so it must not be code that the agent can change (S3). */
function assertBeyondAgent({ command, args }: ProgramConfig, cwd: string, host: Host): void {
  const files = [command, ...args]
    .map((word) => resolve(cwd, word))
    .filter((path) => isWritable(path, host) && /\.([cm]?[jt]s|py|sh|rb|jar)$/.test(path));
  const program = resolve(cwd, command);
  const isProgramThere = statSync(program, { throwIfNoEntry: false }) !== undefined;
  const [path] = [cwd, ...(isProgramThere ? [program] : []), ...files].filter((each) =>
    isWritable(each, host),
  );
  if (!path) return;
  throw new HoldallError('forbidden', `The agent can change ${path}. Move it out of the workspace`);
}
