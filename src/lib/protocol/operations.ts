// What a client may ask for while offline. Each waits in the outbox and applies once (C5).
import * as z from 'zod/mini';
import { AttachmentRef } from './attachments';
import { LIMITS } from './limits';
import { Count, Id, PathText } from './schema';

/** The version last seen, or null where the client saw nothing at the path. */
const Version = z.nullable(z.string().check(z.maxLength(200)));
/** The same file will do whatever it holds by now, as one that is being written never holds still. */
const OrChanged = z.optional(z.boolean());

/** As `unseenMs`, it keeps a folder that has any file in it. */
export const ALL_TIME_MS = 1e13;

export const ChatOperation = z.discriminatedUnion('type', [
  /** The first message creates its conversation. The message takes the operation's id. */
  z.object({
    type: z.literal('send-message'),
    conversationId: Id,
    text: z.string().check(z.maxLength(LIMITS.messageChars)),
    attachments: z.array(AttachmentRef).check(z.maxLength(LIMITS.attachments)),
    /** Edit and resend: this message starts a branch beside that one. */
    replaces: z.optional(Id),
    /** The project of a new conversation. */
    projectId: z.optional(Id),
    /** Makes this model the conversation's. */
    connectionId: z.optional(Id),
    /** The last run that the sender saw. The message goes at the end of that run's branch. */
    afterRun: z.optional(Id),
    /** The model reads it before its next step, and not once the active run has ended. */
    steer: z.optional(z.boolean()),
    /** The file that the sender has open beside the chat. */
    viewing: z.optional(PathText),
  }),
  z.object({
    type: z.literal('rename-conversation'),
    conversationId: Id,
    title: z.string().check(z.minLength(1), z.maxLength(200)),
  }),
  z.object({ type: z.literal('pin-conversation'), conversationId: Id, pinned: z.boolean() }),
  z.object({ type: z.literal('delete-conversation'), conversationId: Id }),
]);
export type ChatOperation = z.infer<typeof ChatOperation>;

export const FileOperation = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('write-file'),
    path: PathText,
    version: Version,
    text: z.string(),
    /** What the user chose to read the file as, in place of the server's guess. */
    encoding: z.optional(z.string()),
  }),
  z.object({ type: z.literal('make-folder'), path: PathText }),
  z.object({
    type: z.literal('move'),
    path: PathText,
    version: Version,
    to: PathText,
    /** Send what is at `to` to the trash, rather than refuse. */
    replace: z.optional(z.boolean()),
    orChanged: OrChanged,
  }),
  z.object({
    type: z.literal('delete'),
    path: PathText,
    version: Version,
    /** Refuse a folder that has gained or changed files this recently, out of the sender's sight. */
    unseenMs: z.optional(Count),
    /** Versions that the sender made itself in that time. */
    own: z.optional(z.array(z.string())),
    orChanged: OrChanged,
  }),
]);
export type FileOperation = z.infer<typeof FileOperation>;

export const Operation = z.discriminatedUnion('type', [ChatOperation, FileOperation]);
export type Operation = z.infer<typeof Operation>;

export function isChatOperation(operation: Operation): operation is ChatOperation {
  return 'conversationId' in operation;
}

export const Outcome = z.object({
  /** Where the file is now. For an edit that met a changed file, the copy kept beside it. */
  path: z.optional(z.string()),
  version: z.optional(z.string()),
  /** The edited file had been moved, and `path` is the file itself. */
  followed: z.optional(z.boolean()),
  /** The trash item that holds what was deleted or replaced. */
  trashId: z.optional(z.string()),
});
export type Outcome = z.infer<typeof Outcome>;
