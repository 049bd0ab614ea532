// Chat for a script or a Shortcut, which has no socket: one call asks, and may wait for the answer.
import { Hono, type Context } from 'hono';
import * as z from 'zod/mini';
import type { AttachmentRef } from '#protocol/attachments';
import { HoldallError } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import { Id, newId, parse, PathText } from '#protocol/schema';
import type { Agent } from '../../agent/agent';
import { AnswerReader, type Answer } from '../../agent/conversations/answer';
import { notFound, parsePath } from '../../workspace/path';
import type { TransportDeps } from '../deps';
import type { HttpEnv } from '../guards';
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

export function messageRoutes({
  agent,
  workspace,
}: Pick<TransportDeps, 'agent' | 'workspace'>): Hono<HttpEnv> {
  return new Hono<HttpEnv>().post('/api/conversations/:id/messages', async (c) => {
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
      await sendMessage(c, agent, { ...message, conversationId, messageId, attachments }),
    );
  });
}

/** With `?wait`, resolves when the run ends. A caller that hangs up does not stop the run. */
export async function sendMessage(
  c: Context<HttpEnv>,
  agent: Agent,
  {
    messageId,
    ...message
  }: Sent & { text: string; attachments: AttachmentRef[]; projectId?: string; steer?: boolean },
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
