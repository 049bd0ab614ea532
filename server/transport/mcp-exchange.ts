import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolRequestSchema,
  CancelledNotificationSchema,
  ListToolsRequestSchema,
  type CallToolRequest,
  type CallToolResult,
  type ServerNotification,
  type ServerRequest,
  type Tool as McpTool,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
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
  /** The request may be `initialize`, whose answer carries the instructions. */
  isOpening: boolean;
  client: string;
  /** The calls in progress, by client and request id. */
  running: Map<string, AbortController>;
  hungUp: AbortSignal;
}

type Extra = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Clients give up on a silent call, and an approval can take a long while. */
const PROGRESS_INTERVAL_MS = 10_000;
const LABEL_CHARS = 200;
const INTRODUCTION =
  "These tools work in the user's Holdall workspace, on its server. Files that they upload from " +
  'their devices land in temp/, and they can see and download whatever you save.';

/** Answers one HTTP request with a server that lives no longer than it does. */
export async function answerMcp(request: Request, exchange: Exchange): Promise<Response> {
  const { toolbox, version, client, running, hungUp } = exchange;
  const instructions = exchange.isOpening
    ? `${INTRODUCTION}\n\n${await toolbox.describeEnvironment()}`
    : undefined;
  const { server } = new McpServer(
    { name: 'holdall', title: 'Holdall', version },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: toolbox.tools.map(listed) }));
  server.setRequestHandler(CallToolRequestSchema, (call, extra) => callTool(call, extra, exchange));
  server.setNotificationHandler(CancelledNotificationSchema, ({ params }) => {
    running.get(`${client} ${params.requestId}`)?.abort();
  });
  const transport = new WebStandardStreamableHTTPServerTransport({
    maxRequestBodySize: LIMITS.messageBytes,
  });
  await server.connect(transport);
  hungUp.addEventListener('abort', () => void server.close());
  return transport.handleRequest(request);
}

function listed({ name, description, schema, readOnly }: Tool): McpTool {
  const inputSchema = z.toJSONSchema(schema, { io: 'input' }) as McpTool['inputSchema'];
  return { name, description, inputSchema, annotations: { readOnlyHint: readOnly } };
}

async function callTool(
  { params }: CallToolRequest,
  { requestId, sendNotification }: Extra,
  { toolbox, trash, checkpoints, client, running, hungUp }: Exchange,
): Promise<CallToolResult> {
  const progressToken = params._meta?.progressToken;
  let progress = 0;
  const report = (message?: string): void => {
    if (progressToken === undefined) return;
    const update = { progressToken, progress: ++progress, message };
    // Failing means that the client has gone, which stops the call anyway.
    sendNotification({ method: 'notifications/progress', params: update }).catch(() => undefined);
  };
  const heartbeat = setInterval(report, PROGRESS_INTERVAL_MS);
  const cancelled = new AbortController();
  const key = `${client} ${requestId}`;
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
  const subject = input.command ?? input.path ?? input.code;
  if (typeof subject !== 'string') return name;
  return `${name}: ${subject.slice(0, LABEL_CHARS).replace(/[\s\0]+/g, ' ')}`;
}
