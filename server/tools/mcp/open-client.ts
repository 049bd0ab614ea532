// The SDK's client on the right transport. It is large, so it loads with the first server.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  Client,
  ProtocolError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool as McpTool,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { HoldallError } from '#protocol/errors';
import { installation } from '../../installation';
import { isWritable, type Host } from '../../sandbox/host';
import type { ProgramConfig, ServerConfig } from './server-file';

export interface Opening {
  host: Host;
  /** Where a program starts unless it says otherwise. */
  folder: string;
  signal: AbortSignal;
  onTools: (tools: McpTool[]) => void;
  onStderr: (text: string) => void;
}

export async function openClient(config: ServerConfig, opening: Opening): Promise<Client> {
  if ('url' in config) return connect(config, opening, 'auto');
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
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

function transportOf(config: ServerConfig, { host, folder, onStderr }: Opening): Transport {
  if ('url' in config) {
    const Http = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Http(new URL(config.url), { requestInit: { headers: config.headers } });
  }
  const cwd = resolve(folder, config.cwd ?? '');
  assertBeyondAgent(config, cwd, host);
  const { command, args } = config;
  // The SDK adds HOME, USER and the like, and nothing else of the server's environment.
  const env = { ...host.environment, ...config.env };
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'pipe' });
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
