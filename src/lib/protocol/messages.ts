// The JSON messages of the sync socket. See docs/maintainers/sync-protocol.md for how they fit.
import * as z from 'zod/mini';
import { AttachmentRef } from './attachments';
import {
  ConversationChanges,
  ConversationPage,
  ListPosition,
  LogEntry,
  MOST_LOOKED_UP,
} from './conversations';
import { HoldallError } from './errors';
import { LIMITS } from './limits';
import { Notice } from './notices';
import { Operation, Outcome } from './operations';
import { Count, Id, parse, PathText } from './schema';

export const SYNC_PATH = '/api/sync';
export const SYNC_VERSION = 1;
/** The server speaks at least this often, so that silence means a dead link. */
export const HEARTBEAT_MS = 3000;

/** Names one attempt at an upload on one socket, so that late replies to another are told apart. */
const Stream = z.uint32();
const BlockHash = z.string().check(z.regex(/^[0-9a-f]{64}$/));

/** The server refuses a message whose epoch is below the highest it has seen from the device. */
const Fence = z.object({ device: Id, epoch: Count });
export type Fence = z.infer<typeof Fence>;

/** Names one state of the list of conversations. */
const ListVersion = z.string().check(z.maxLength(100));

const UploadIds = z.array(Id).check(z.maxLength(LIMITS.openUploads));

export const UploadRequest = z.object({
  id: Id,
  /** A file name; with `folder`, the path below that folder. */
  name: PathText,
  size: Count,
  /** The workspace folder to land in, `temp` by default. */
  into: z.optional(PathText),
  /** Makes `into` a folder of this project's, wherever that is by now. */
  projectId: z.optional(Id),
  /** The dropped folder that this belongs to. All uploads with its id land in one new folder. */
  folder: z.optional(
    z.object({
      id: Id,
      name: PathText,
      /** How many files it holds. Until they are there, it is not cleared as unused. */
      files: z.optional(Count),
      /** Land in the folder that has this name already, over the files that differ. */
      update: z.optional(z.boolean()),
    }),
  ),
  /** Stands for an empty folder rather than a file. */
  isFolder: z.optional(z.boolean()),
});
export type UploadRequest = z.infer<typeof UploadRequest>;

/** Where an upload ended up. An empty folder has no id or hash. */
export const Landed = z.object({
  path: z.string(),
  size: Count,
  fileId: z.optional(Id),
  hash: z.optional(z.string()),
  version: z.optional(z.string()),
  /** The upload made this file, and did not find or replace it. */
  isNew: z.optional(z.boolean()),
  /** The content was there already at this path, and that file took the upload's name (U6). */
  renamedFrom: z.optional(z.string()),
  /** The path that its dropped folder was given. */
  folder: z.optional(z.string()),
  folderVersion: z.optional(z.string()),
  /** That folder was deleted midway, and `folder` is a new one for the rest. */
  isFolderRemade: z.optional(z.boolean()),
});
export type Landed = z.infer<typeof Landed>;

export const ClientMessage = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('hello'),
    version: Count,
    /** Asks for the list's changes since this version, "" for none, and not for all of it each time. */
    listSince: z.optional(ListVersion),
  }),
  z.extend(UploadRequest, {
    type: z.literal('start'),
    stream: Stream,
    /** The first block's hash, from a sender that will not wait to hear if the server has it. */
    hash: z.optional(BlockHash),
    fence: z.optional(Fence),
  }),
  z.object({ type: z.literal('block'), stream: Stream, index: Count, hash: BlockHash }),
  z.object({ type: z.literal('copy'), stream: Stream, index: Count }),
  z.object({ type: z.literal('end'), stream: Stream }),
  z.object({
    type: z.literal('cancel'),
    ids: UploadIds,
    /** Uploads and dropped folders among `ids`. What they alone did is undone (U10). */
    takeBack: z.optional(UploadIds),
  }),
  z.object({
    type: z.literal('locate'),
    id: Id,
    refs: z.array(AttachmentRef).check(z.maxLength(LIMITS.attachments)),
  }),
  z.object({ type: z.literal('apply'), id: Id, operation: Operation, fence: z.optional(Fence) }),
  z.object({ type: z.literal('follow'), conversationId: Id, after: Count }),
  z.object({ type: z.literal('unfollow'), conversationId: Id }),
  z.object({ type: z.literal('list-older'), before: ListPosition }),
  z.object({ type: z.literal('look-up'), ids: z.array(Id).check(z.maxLength(MOST_LOOKED_UP)) }),
  z.object({ type: z.literal('read'), conversationId: Id, seq: Count }),
]);
export type ClientMessage = z.infer<typeof ClientMessage>;

export const ServerMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('welcome'), version: Count }),
  z.object({ type: z.literal('heartbeat') }),
  z.object({ type: z.literal('policy'), allowedExtensions: z.string() }),
  /** Flow control alone: the binary bytes on this socket that the server has dealt with so far. */
  z.object({ type: z.literal('taken'), bytes: Count }),
  /** The bytes of an upload that are synced to disk. The first one answers `start`. */
  z.object({ type: z.literal('progress'), stream: Stream, offset: Count }),
  z.object({ type: z.literal('have'), stream: Stream, index: Count, present: z.boolean() }),
  z.extend(Landed, { type: z.literal('complete'), stream: Stream }),
  z.object({ type: z.literal('cancelled'), ids: z.array(Id) }),
  z.object({
    type: z.literal('located'),
    id: Id,
    found: z.array(
      z.object({ path: z.string(), state: z.string(), renamedFrom: z.optional(z.string()) }),
    ),
  }),
  z.object({ type: z.literal('applied'), id: Id, outcome: Outcome }),
  /** Replaces the client's list with the first page. */
  z.extend(ConversationPage, {
    type: z.literal('conversations'),
    restoredAt: z.optional(Count),
    version: ListVersion,
  }),
  z.extend(ConversationPage, { type: z.literal('older-conversations') }),
  /** Without `version` it answers a `look-up`. */
  z.extend(ConversationChanges, {
    type: z.literal('conversation-changes'),
    version: z.optional(ListVersion),
  }),
  z.object({
    type: z.literal('entries'),
    conversationId: Id,
    /** The log has nothing between this number and the first of these entries. */
    after: Count,
    entries: z.array(LogEntry),
    /** Marks the first answer to a `follow`. From there on, no streamed text is left out. */
    isFirst: z.optional(z.boolean()),
  }),
  z.object({ type: z.literal('notice'), notice: Notice }),
  /** With `stream` it ends that stream; with `id` it refuses that operation. */
  z.object({
    type: z.literal('error'),
    code: z.string(),
    message: z.string(),
    stream: z.optional(Stream),
    id: z.optional(z.string()),
  }),
]);
export type ServerMessage = z.infer<typeof ServerMessage>;

export type SyncMessage<Type> = Extract<ClientMessage | ServerMessage, { type: Type }>;

/** What an error is about, read leniently so that even a malformed request gets its own answer. */
export const Subject = z.catch(
  z.object({
    stream: z.catch(z.optional(Stream), undefined),
    id: z.catch(z.optional(Id), undefined),
  }),
  {},
);
export type Subject = z.infer<typeof Subject>;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new HoldallError('bad-message', 'A text message must be JSON', { cause });
  }
}

export function parseClientMessage(json: unknown): ClientMessage {
  return parse(ClientMessage, json, 'bad-message');
}

/** Nothing for a message that this version does not know: a newer server may send such. */
export function parseServerMessage(json: unknown): ServerMessage | undefined {
  return ServerMessage.safeParse(json).data;
}
