import * as z from 'zod/mini';
import { Count, Id } from './schema';

export const Conversation = z.object({
  id: Id,
  title: z.string(),
  updatedAt: z.number(),
  /** `asking`: a run waits for an approval. */
  activity: z.catch(z.enum(['idle', 'running', 'asking']), 'idle'),
  /** The number of the last lasting entry in its log. */
  lastSeq: Count,
});
export type Conversation = z.infer<typeof Conversation>;

/**
 * One entry of a conversation's append-only log (C3). Numbers rise and may have gaps. The sync
 * layer carries events without reading them, so an older app still stores newer kinds.
 */
export const LogEntry = z.object({
  seq: Count,
  at: z.number(),
  /** Streamed text that a lasting entry will repeat whole. Nobody stores it. */
  transient: z.optional(z.boolean()),
  event: z.looseObject({ type: z.string() }),
});
export type LogEntry = z.infer<typeof LogEntry>;
