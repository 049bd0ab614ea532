// Questions that a tool call waits on. The notice `approvals` says that the list has changed.
import * as z from 'zod/mini';

export const Decision = z.enum(['once', 'always', 'deny']);
export type Decision = z.infer<typeof Decision>;

/** `title`, `detail` and `decisions` are enough to draw a kind that the app does not know. */
export interface Question {
  kind: 'host' | 'unsandboxed-command' | 'command' | 'write' | 'no-copy' | 'outside-tool';
  /** One sentence, such as "Let the agent reach example.org?". */
  title: string;
  /** The command, code or change at stake. Show it as preformatted text, never as markup. */
  detail: string;
  /** The answers on offer, in the order to show them. */
  decisions: Decision[];
}

/** `GET /api/approvals` answers with those that are open, oldest first. */
export interface Approval extends Question {
  id: string;
  tool: string;
  callId: string;
  /** Absent when the call came from an MCP client. */
  conversationId?: string;
  askedAt: number;
}

/**
 * `POST /api/approvals/:id` answers 204. The first answer counts: a later one gets `not-found`, as
 * does one to a question whose run was stopped.
 */
export const ApprovalAnswer = z.object({ decision: Decision });
export type ApprovalAnswer = z.infer<typeof ApprovalAnswer>;
