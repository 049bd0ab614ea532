import * as z from 'zod/mini';
import { ApprovalAnswer } from '#protocol/approvals';
import { McpServerChange, PastedServers } from '#protocol/mcp';
import { ProposalAnswer } from '#protocol/proposals';
import { SkillText, ToolSettings } from '#protocol/tools';
import { MANIFEST_FILE } from '../../tools/skills/manifest';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';

const MCP_SERVERS = '/api/mcp/servers';

/** A script token may look, but an agent that holds one must not approve its own commands. */
export function toolRoutes(app: App, { toolbox }: TransportDeps): void {
  const { approvals, proposals, policy, skills, ownSkills, mcpServers } = toolbox;

  app.get('/api/tools/status', async (c) => c.json(await toolbox.status()));
  app.post('/api/tools/toolkit', ownerOnly, async (c) => {
    await toolbox.installToolkit();
    return c.body(null, 204);
  });
  app.get('/api/tools/settings', (c) => c.json(policy.settings()));
  app.patch('/api/tools/settings', ownerOnly, async (c) =>
    c.json(policy.update(await jsonBody(c, z.partial(ToolSettings)))),
  );
  app.get('/api/skills', async (c) => c.json(await skills.list()));
  app.get('/api/skills/:name', async (c) =>
    c.json({ text: await ownSkills.read(c.req.param('name')) }),
  );
  app.put('/api/skills/:name', ownerOnly, async (c) => {
    const { text } = await jsonBody(c, SkillText);
    await ownSkills.save({ name: c.req.param('name'), path: MANIFEST_FILE, text });
    return c.body(null, 204);
  });
  app.delete('/api/skills/:name', ownerOnly, async (c) => {
    await ownSkills.delete(c.req.param('name'));
    return c.body(null, 204);
  });
  app.get('/api/proposals', async (c) => {
    await proposals.refresh();
    return c.json(proposals.pending());
  });
  app.post('/api/proposals/:id', ownerOnly, async (c) => {
    await proposals.answer(c.req.param('id'), (await jsonBody(c, ProposalAnswer)).decision);
    return c.body(null, 204);
  });
  app.get('/api/approvals', (c) => c.json(approvals.pending()));
  app.post('/api/approvals/:id', ownerOnly, async (c) => {
    approvals.answer(c.req.param('id'), (await jsonBody(c, ApprovalAnswer)).decision);
    return c.body(null, 204);
  });

  // For the owner alone: a server's entry holds keys, and runs a program outside the sandbox.
  app.get(MCP_SERVERS, ownerOnly, async (c) => c.json(await mcpServers.list()));
  app.post(MCP_SERVERS, ownerOnly, async (c) => {
    await mcpServers.add((await jsonBody(c, PastedServers)).text);
    return c.json(await mcpServers.list());
  });
  app.patch(`${MCP_SERVERS}/:name`, ownerOnly, async (c) => {
    await mcpServers.change(c.req.param('name'), await jsonBody(c, McpServerChange));
    return c.json(await mcpServers.list());
  });
  app.delete(`${MCP_SERVERS}/:name`, ownerOnly, async (c) => {
    await mcpServers.remove(c.req.param('name'));
    return c.json(await mcpServers.list());
  });
}
