import { KiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { TransportDeps } from './deps';
import type { App } from './guards';

const SESSION_HEADER = 'Mcp-Session-Id';

/**
 * Streamable HTTP with nothing kept between requests, so a client carries on across a restart. The
 * session id only tells one client's request numbers from another's when it cancels a call.
 */
export function mcpRoutes(app: App, { toolbox, trash, checkpoints, site }: TransportDeps): void {
  const running = new Map<string, AbortController>();
  app.post('/mcp', async (c) => {
    const hungUp = new AbortController();
    c.env.outgoing.once('close', () => hungUp.abort());
    // The SDK is large, and most servers never see an MCP client.
    const { answerMcp } = await import('./mcp-exchange');
    const session = c.req.header(SESSION_HEADER);
    // From the 2026-07-28 revision on, a request names its method here and has no session.
    const method = c.req.header('Mcp-Method');
    const response = await answerMcp(c.req.raw, {
      toolbox,
      trash,
      checkpoints,
      version: site.version,
      isOpening: method
        ? /^(initialize|server\/discover)$/.test(method)
        : !session && !(await isShortCall(c.req.raw)),
      client: `${c.get('caller').id} ${session}`,
      running,
      hungUp: hungUp.signal,
    });
    if (!method) response.headers.set(SESSION_HEADER, session ?? newId());
    return response;
  });
  app.all('/mcp', (c) => {
    const error = { code: -32000, message: 'This server takes MCP messages by POST only' };
    return c.json({ jsonrpc: '2.0', id: null, error }, 405, { Allow: 'POST' });
  });
}

/** A script may call a tool with no session. Describing the machine for it would cost as much as the call. */
async function isShortCall(request: Request): Promise<boolean> {
  const isShort = Number(request.headers.get('Content-Length') ?? Infinity) < 16 * KiB;
  return isShort && /"method"\s*:\s*"tools\/call"/.test(await request.clone().text());
}
