import {
  createMcpHandler,
  McpServer,
  type CallToolRequest,
  type CallToolResult,
  type ServerContext,
  type Tool as McpTool,
} from '@modelcontextprotocol/server';
import { LIMITS } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { Tool } from '../tools/tool';
import type { Toolbox } from '../tools/toolbox';
import type { Checkpoints } from '../history/checkpoints';
import type { Trash } from '../history/trash';

export interface Exchange {
  toolbox: Toolbox;
  trash: Trash;
  checkpoints: Checkpoints;
  version: string;
  /** The request may be `initialize` or `server/discover`, whose answer carries the instructions. */
  isOpening: boolean;
  client: string;
  /** The calls in progress, by client and request id. */
  running: Map<string, AbortController>;
  hungUp: AbortSignal;
}

/** Clients give up on a silent call, and an approval can take a long while. */
const PROGRESS_INTERVAL_MS = 10_000;
const LABEL_CHARS = 200;
const INTRODUCTION =
  "These tools work in the user's Holdall workspace, on its server. Files that they upload from " +
  'their devices land in temp/, and they can see and download whatever you save.';

/** Answers one HTTP request, of any revision, with a server that lives no longer than it does. */
export function answerMcp(request: Request, exchange: Exchange): Promise<Response> {
  const options = { maxRequestBodySize: LIMITS.messageBytes, logger: {} };
  const handler = createMcpHandler(() => serverFor(exchange), options);
  exchange.hungUp.addEventListener('abort', () => void handler.close());
  return handler.fetch(request);
}

async function serverFor(exchange: Exchange): Promise<McpServer> {
  const { toolbox, version, client, running } = exchange;
  const instructions = exchange.isOpening
    ? `${INTRODUCTION}\n\n${await toolbox.describeEnvironment()}`
    : undefined;
  const mcp = new McpServer({ name: 'holdall', title: 'Holdall', version }, { instructions });
  const { server } = mcp;
  server.registerCapabilities({ tools: {} });
  server.setRequestHandler('tools/list', () => ({ tools: toolbox.tools.map(listed) }));
  server.setRequestHandler('tools/call', (call, { mcpReq }) => callTool(call, mcpReq, exchange));
  server.setNotificationHandler('notifications/cancelled', ({ params }) => {
    running.get(`${client} ${params.requestId}`)?.abort();
  });
  return mcp;
}

function listed({ name, description, inputSchema, readOnly }: Tool): McpTool {
  const annotations = { readOnlyHint: readOnly };
  return { name, description, inputSchema: { ...inputSchema, type: 'object' }, annotations };
}

async function callTool(
  { params }: CallToolRequest,
  request: ServerContext['mcpReq'],
  { toolbox, trash, checkpoints, client, running, hungUp }: Exchange,
): Promise<CallToolResult> {
  const progressToken = params._meta?.progressToken;
  let progress = 0;
  const report = (message?: string): void => {
    if (progressToken === undefined) return;
    const update = { progressToken, progress: ++progress, message };
    // Failing means that the client has gone, which stops the call anyway.
    request.notify({ method: 'notifications/progress', params: update }).catch(() => undefined);
  };
  const heartbeat = setInterval(report, PROGRESS_INTERVAL_MS);
  const cancelled = new AbortController();
  const key = `${client} ${request.id}`;
  running.set(key, cancelled);

  const callId = newId();
  const runId = `mcp-${callId}`;
  const mayChange = toolbox.tools.some(({ name, readOnly }) => name === params.name && !readOnly);
  const turn = mayChange ? checkpoints.begin(runId, { label: labelOf(params) }) : undefined;
  const {
    text,
    images = [],
    isError,
  } = await toolbox.call(params.name, params.arguments, {
    runId,
    callId,
    signal: AbortSignal.any([cancelled.signal, hungUp]),
    onOutput: report,
    onReplace: (folder, path) => trash.keep(folder, path, 'replaced'),
  });
  clearInterval(heartbeat);
  running.delete(key);
  await turn?.end();
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: 'image' as const,
    mimeType: mediaType,
    data: base64,
  }));
  return { content: [{ type: 'text', text }, ...pictures], isError };
}

/** How the app names a call among those that it can undo. */
function labelOf({ name, arguments: input = {} }: CallToolRequest['params']): string {
  const subject = input.command ?? input.path ?? input.code ?? input.url;
  if (typeof subject !== 'string') return name;
  return `${name}: ${subject.slice(0, LABEL_CHARS).replace(/[\s\0]+/g, ' ')}`;
}
