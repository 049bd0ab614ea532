import { Hono } from 'hono';
import * as z from 'zod/mini';
import { ApprovalAnswer } from '#protocol/approvals';
import { ProposalAnswer } from '#protocol/proposals';
import { SkillText, ToolSettings } from '#protocol/tools';
import { MANIFEST_FILE } from '../../tools/skills/manifest';
import { ownerOnly, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';
import type { TransportDeps } from '../deps';
import { mcpServerRoutes } from './mcp-servers';

/** A script token may look, but an agent that holds one must not approve its own commands. */
export function toolRoutes({ toolbox }: Pick<TransportDeps, 'toolbox'>): Hono<HttpEnv> {
  const { approvals, proposals, policy, skills, ownSkills } = toolbox;
  return new Hono<HttpEnv>()
    .route('/', mcpServerRoutes({ toolbox }))
    .get('/api/tools/status', async (c) => c.json(await toolbox.status()))
    .post('/api/tools/toolkit', ownerOnly, async (c) => {
      await toolbox.installToolkit();
      return c.body(null, 204);
    })
    .get('/api/tools/settings', (c) => c.json(policy.settings()))
    .patch('/api/tools/settings', ownerOnly, async (c) => {
      return c.json(policy.update(await jsonBody(c, z.partial(ToolSettings))));
    })
    .get('/api/skills', async (c) => c.json(await skills.list()))
    .get('/api/skills/:name', async (c) =>
      c.json({ text: await ownSkills.read(c.req.param('name')) }),
    )
    .put('/api/skills/:name', ownerOnly, async (c) => {
      const { text } = await jsonBody(c, SkillText);
      await ownSkills.save({ name: c.req.param('name'), path: MANIFEST_FILE, text });
      return c.body(null, 204);
    })
    .delete('/api/skills/:name', ownerOnly, async (c) => {
      await ownSkills.delete(c.req.param('name'));
      return c.body(null, 204);
    })
    .get('/api/proposals', async (c) => {
      await proposals.refresh();
      return c.json(proposals.pending());
    })
    .post('/api/proposals/:id', ownerOnly, async (c) => {
      await proposals.answer(c.req.param('id'), (await jsonBody(c, ProposalAnswer)).decision);
      return c.body(null, 204);
    })
    .get('/api/approvals', (c) => c.json(approvals.pending()))
    .post('/api/approvals/:id', ownerOnly, async (c) => {
      approvals.answer(c.req.param('id'), (await jsonBody(c, ApprovalAnswer)).decision);
      return c.body(null, 204);
    });
}
