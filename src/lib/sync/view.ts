// What the sync worker shows to the page, and what the page hands to it.
import type { AttachmentRef } from '#protocol/attachments';
import type { Conversation } from '#protocol/conversations';
import type { Problem } from '#protocol/errors';
import type { Operation, Outcome } from '#protocol/operations';
import type { ChipPlace, FileBytes, CopyState, OutboxRecord } from '$lib/store/records';

export type Reachability =
  | 'connecting'
  | 'online'
  /** The device has no network. */
  | 'offline'
  /** The device has a network, but the server does not answer. */
  | 'unreachable'
  | 'signed-out';

export type { ChipPlace };

/** One file, one folder or one large batch on its way to the workspace, or already there. */
export interface Chip {
  id: string;
  place: ChipPlace;
  kind: 'file' | 'folder' | 'batch';
  /** The name it has, or will have, on the server. Empty for a batch. */
  name: string;
  /** The folder that it goes into. */
  into: string;
  /** Its workspace path, once a file or folder has one. */
  path?: string;
  state: 'queued' | 'uploading' | 'done' | 'error';
  /** `lost`: it was changed, or the app closed, before it was saved, so it must be added again. */
  copy: CopyState | 'lost';
  /** Shared from another app: nothing leaves the device before a tap. */
  held: boolean;
  /** A folder that goes into the one of its name, over the files that differ. */
  isUpdate?: boolean;
  files: number;
  filesDone: number;
  /** Those that are listed and not yet read, and so do not count in `size`. */
  filesUnread?: number;
  filesFailed: number;
  /** The first of those, by its path below the folder. */
  failedName?: string;
  size: number;
  sentBytes: number;
  /** Zero while unknown or stalled. */
  bytesPerSecond: number;
  /** In state `error`, why it failed. Otherwise why it waits, or what befell its files since. */
  problem?: Problem;
  /** Its content was there already under this name, and that file took the chip's name (U6). */
  renamedFrom?: string;
}

export type PendingOperation = Omit<OutboxRecord, 'order' | 'tab'>;

export interface ConversationsView {
  /** Newest first, as last seen. What is pending in the outbox is not applied to it. */
  conversations: Conversation[];
  /** The server has more, so a conversation that is not listed may still exist. */
  hasOlderConversations: boolean;
  /** The ids that the server has lately said it does not have. */
  goneConversations: string[];
  /** The server has brought the list up to date, and is still connected. */
  isListCurrent: boolean;
  /** When the server last went back to a backup or a snapshot. */
  restoredAt?: number;
}

export interface SyncView extends ConversationsView {
  reachability: Reachability;
  /** As the server last gave it. */
  allowedExtensions: string;
  chips: Chip[];
  /** Oldest first. */
  outbox: PendingOperation[];
  /** Set while this device's database cannot be used. */
  storageProblem?: Problem;
}

export interface Applied {
  id: string;
  operation: Operation;
  outcome: Outcome;
}

/** A picked or dropped item. A path with a "/" lies in a dropped folder; no file: an empty folder. */
export interface Picked {
  path: string;
  file?: FileBytes;
  /** In place of `file`: the id under which `supplyFiles` will bring it. */
  unreadId?: string;
}

/** A file that was listed unread. No file: it could not be read. */
export interface Supplied {
  id: string;
  file?: FileBytes;
}

export interface AddOptions {
  place: ChipPlace;
  /** Defaults to `temp`. */
  into?: string;
  /** `into` is within its folder. */
  projectId?: string;
  held?: boolean;
  /** The dropped folders that go into those of the same name, and not beside them. */
  update?: string[];
}

/** What the extension policy kept out. The message is "Extension not allowed: .exe". */
export interface Refused {
  path: string;
  message: string;
}

/** Something that is in the workspace already. */
export type Existing = AttachmentRef & { kind: 'file' | 'folder'; size: number };

export interface OutgoingMessage {
  /** Its chips go with the message, and its text is cleared, in the same transaction. */
  draftId: string;
  conversationId: string;
  text: string;
  replaces?: string;
  projectId?: string;
  afterRun?: string;
  steer?: boolean;
  viewing?: string;
  connectionId?: string;
  /** Attached besides the draft's chips, as on edit and resend. */
  attachments?: Existing[];
}

/** A command resolves once its effect is stored on this device, or in memory under `storageProblem`. */
export interface SyncCommands {
  /** Makes a chip per file, per top folder, or one for a large batch. Saving goes on after. */
  addFiles(picked: Picked[], options: AddOptions): Promise<Refused[]>;
  supplyFiles(files: Supplied[]): Promise<void>;
  /** Gives these chips the files that they have lost. Gives the indexes of what is not theirs. */
  addAgain(picked: Picked[], chipIds: string[]): Promise<number[]>;
  /** Makes a finished chip. */
  attach(draftId: string, item: Existing): Promise<void>;
  /** Cancels what is unfinished and detaches the rest (U10). */
  removeChip(chipId: string): Promise<void>;
  /** Retries a failed chip, or lets a held one go: with `into`, to that folder and out of its draft. */
  startChip(chipId: string, into?: string): Promise<void>;
  /** Moves a draft's text and chips to the end of another draft. */
  moveDraft(fromDraftId: string, toDraftId: string, toProjectId?: string): Promise<void>;

  /** Puts a message in the outbox, where it waits for its files (C1). Gives the message's id. */
  sendMessage(message: OutgoingMessage): Promise<string>;
  /** Puts any other operation in the outbox. Gives the entry's id. */
  submit(operation: Operation): Promise<string>;
  retryEntry(entryId: string): Promise<void>;
  /** Drops a message's failed files and lets it go. One that has nothing else is dropped. */
  sendWithoutFailed(entryId: string): Promise<'kept' | 'dropped'>;
  /** A message's text and chips return to `draftId`, if given. False if it is too late. */
  cancelEntry(entryId: string, draftId?: string): Promise<boolean>;

  /** Asks for the list's next page, which then shows in the view. */
  listOlderConversations(): Promise<void>;
  /** The user has seen a conversation's log up to `seq`. Offline, the server is told later. */
  markRead(conversationId: string, seq: number): Promise<void>;

  /** Tries the server now: after signing in, or on a tap. */
  reconnect(): Promise<void>;
}
