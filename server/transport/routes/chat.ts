import type { Context } from 'hono';
import * as z from 'zod/mini';
import type { AttachmentRef } from '#protocol/attachments';
import { HoldallError } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import { ChatOperation } from '#protocol/operations';
import { Id, newId, parse, PathText } from '#protocol/schema';
import type { Agent } from '../../agent/agent';
import { AnswerReader, type Answer } from '../../agent/conversations/answer';
import { notFound, parsePath } from '../../workspace/path';
import type { TransportDeps } from '../deps';
import { OWNER_ONLY, type App, type HttpEnv } from '../guards';
import { jsonBody } from '../json-body';

const Text = z.string().check(z.maxLength(LIMITS.messageChars));
const MessageBody = z.object({
  text: z._default(Text, ''),
  attachments: z._default(z.array(PathText).check(z.maxLength(LIMITS.attachments)), []),
  id: z._default(Id, newId),
  projectId: z.optional(Id),
  steer: z.optional(z.boolean()),
});
/** What an upload may carry to start a chat. */
export const MessageQuery = z.object({ message: z.optional(Text), id: z._default(Id, newId) });

interface Sent {
  conversationId: string;
  messageId: string;
}

export function chatRoutes(app: App, { agent, workspace }: TransportDeps): void {
  app.post('/api/conversations/:id/stop', async (c) => {
    await agent.stop(c.req.param('id'), c.req.query('run'));
    return c.body(null, 204);
  });
  app.post('/api/conversations/:id/continue', (c) => {
    agent.resume(c.req.param('id'), 'continue', c.req.query('run'), choiceIn(c));
    return c.body(null, 204);
  });
  app.post('/api/conversations/:id/retry', (c) => {
    agent.resume(c.req.param('id'), 'retry', c.req.query('run'), choiceIn(c));
    return c.body(null, 204);
  });
  app.delete('/api/conversations/:id/queue/:messageId', (c) => {
    agent.withdraw(c.req.param('id'), c.req.param('messageId'));
    return c.body(null, 204);
  });

  // For a script or a Shortcut, which has no socket: one call asks, and may wait for the answer.
  app.post('/api/conversations/:id/messages', async (c) => {
    const { conversationId } = parse(z.object({ conversationId: Id }), {
      conversationId: c.req.param('id'),
    });
    const { attachments: paths, id: messageId, ...message } = await jsonBody(c, MessageBody);
    const attachments: AttachmentRef[] = [];
    // A repeat must get its answer even if the first run has moved its files.
    for (const path of new AnswerReader(agent, conversationId, messageId).wasSent() ? [] : paths) {
      const found = await workspace.find(parsePath(path));
      if (!found) throw notFound(path);
      attachments.push({ path: found.entry.path });
    }
    return c.json(
      await sendMessage(c, agent, { ...message, conversationId, attachments }, messageId),
    );
  });
}

/** Only the owner sends a chat to another provider. */
function choiceIn(c: Context<HttpEnv>): string | undefined {
  const connectionId = c.req.query('connection');
  if (connectionId && c.get('caller').kind === 'token') throw OWNER_ONLY;
  return connectionId;
}

/** With `?wait`, resolves when the run ends. A caller that hangs up does not stop the run. */
export async function sendMessage(
  c: Context<HttpEnv>,
  agent: Agent,
  message: Omit<ChatOperation & { type: 'send-message' }, 'type'>,
  messageId: string,
): Promise<Sent | (Sent & Answer)> {
  await agent.apply(messageId, { type: 'send-message', ...message }, c.get('caller').id);
  return answerIfWanted(c, agent, { conversationId: message.conversationId, messageId });
}

export async function answerIfWanted(
  c: Context<HttpEnv>,
  agent: Agent,
  sent: Sent,
): Promise<Sent | (Sent & Answer)> {
  const { messageId } = sent;
  const reader = new AnswerReader(agent, sent.conversationId, messageId);
  if (!reader.wasSent()) {
    throw new HoldallError('conflict', `The id ${messageId} was used in another or a deleted chat`);
  }
  const waits = !['0', 'false', undefined].includes(c.req.query('wait'));
  return waits ? { ...sent, ...(await reader.answer(c.req.raw.signal)) } : sent;
}
