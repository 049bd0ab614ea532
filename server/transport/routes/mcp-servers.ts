import { Hono } from 'hono';
import { McpServerChange, PastedServers } from '#protocol/mcp';
import type { TransportDeps } from '../deps';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

const ROUTE = '/api/mcp/servers';

/** For the owner alone: a server's entry holds keys, and runs a program outside the sandbox. */
export function mcpServerRoutes({ toolbox }: Pick<TransportDeps, 'toolbox'>): Hono<HttpEnv> {
  const { mcpServers } = toolbox;
  return new Hono<HttpEnv>()
    .get(ROUTE, ownerOnly, async (c) => c.json(await mcpServers.list()))
    .post(ROUTE, ownerOnly, async (c) => {
      await mcpServers.add((await jsonBody(c, PastedServers)).text);
      return c.json(await mcpServers.list());
    })
    .patch(`${ROUTE}/:name`, ownerOnly, async (c) => {
      await mcpServers.change(c.req.param('name'), await jsonBody(c, McpServerChange));
      return c.json(await mcpServers.list());
    })
    .delete(`${ROUTE}/:name`, ownerOnly, async (c) => {
      await mcpServers.remove(c.req.param('name'));
      return c.json(await mcpServers.list());
    });
}
