import * as z from 'zod/mini';
import { Count, Id } from './schema';

export const Conversation = z.object({
  id: Id,
  title: z.string(),
  updatedAt: z.number(),
  /** `asking`: a run waits for an approval, or has ended on a question. */
  activity: z.catch(z.enum(['idle', 'running', 'asking']), 'idle'),
  /** The number of the last lasting entry in its log. */
  lastSeq: Count,
  /** The connection that first answered it or was chosen for it, and that one's base URL then. */
  connectionId: z.optional(Id),
  modelUrl: z.optional(z.string()),
  projectId: z.optional(Id),
  pinned: z.optional(z.boolean()),
  /** A run has ended, and no device has shown that yet. */
  unread: z.optional(z.boolean()),
  /** A routine's run with nothing to report. Lists leave it out. */
  quiet: z.optional(z.boolean()),
});
export type Conversation = z.infer<typeof Conversation>;

export const PAGE_CONVERSATIONS = 50;
export const MOST_LOOKED_UP = 200;

export const ListPosition = z.object({ updatedAt: Count, id: Id });
export type ListPosition = z.infer<typeof ListPosition>;

export const ConversationPage = z.object({
  conversations: z.array(Conversation),
  /** Where the next page starts. Absent from the last. */
  older: z.optional(ListPosition),
});
export type ConversationPage = z.infer<typeof ConversationPage>;

export const ConversationChanges = z.object({
  conversations: z.array(Conversation),
  /** Deleted, or never there. */
  gone: z.array(Id),
});
export type ConversationChanges = z.infer<typeof ConversationChanges>;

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
