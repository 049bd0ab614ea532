// Changes to what steers later runs. The notice `approvals` says that this list has changed, too.
import * as z from 'zod/mini';
import type { DiffHunk } from './history';

/** `GET /api/proposals` answers with those that wait for the owner. */
export interface Proposal {
  /** Stands for exactly this change: after any other, it is no longer found. */
  id: string;
  /** What would change, such as `AGENTS.md`. */
  subject: string;
  title: string;
  /** What accepting it means. */
  effect: string;
  hunks: DiffHunk[];
  /** Sentences about what lines cannot show. */
  notes: string[];
  /** The chat that made it. Absent for an MCP client or a script, and after a restart. */
  conversationId?: string;
}

/** `POST /api/proposals/:id` answers 204. `reject` puts the accepted text back. */
export const ProposalAnswer = z.object({ decision: z.enum(['accept', 'reject']) });
export type ProposalAnswer = z.infer<typeof ProposalAnswer>;
