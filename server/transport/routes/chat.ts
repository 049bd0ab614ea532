import { Hono, type Context } from 'hono';
import type { Agent } from '../../agent/agent';
import { OWNER_ONLY, type HttpEnv } from '../guards';

export function chatRoutes({ agent }: { agent: Agent }): Hono<HttpEnv> {
  return new Hono<HttpEnv>()
    .post('/api/conversations/:id/stop', async (c) => {
      await agent.stop(c.req.param('id'), c.req.query('run'));
      return c.body(null, 204);
    })
    .post('/api/conversations/:id/continue', (c) => {
      agent.resume(c.req.param('id'), 'continue', c.req.query('run'), choiceIn(c));
      return c.body(null, 204);
    })
    .post('/api/conversations/:id/retry', (c) => {
      agent.resume(c.req.param('id'), 'retry', c.req.query('run'), choiceIn(c));
      return c.body(null, 204);
    })
    .delete('/api/conversations/:id/queue/:messageId', (c) => {
      agent.withdraw(c.req.param('id'), c.req.param('messageId'));
      return c.body(null, 204);
    });
}

/** Only the owner sends a chat to another provider. */
function choiceIn(c: Context<HttpEnv>): string | undefined {
  const connectionId = c.req.query('connection');
  if (connectionId && c.get('caller').kind === 'token') throw OWNER_ONLY;
  return connectionId;
}
