// Queued work, as plain data. These shapes are stored: change them only with a migration.
import type { AttachmentRef } from '#protocol/attachments';
import type { Problem } from '#protocol/errors';
import type { Landed } from '#protocol/messages';
import type { Operation } from '#protocol/operations';

/** Where a chip shows: in a composer, on a message in the outbox, or in the drawer. */
export type ChipPlace =
  { in: 'draft'; draftId: string } | { in: 'outbox'; entryId: string } | { in: 'drawer' };

/** `saved`: it arrives even if the device loses power. `unsaved`: storage refused it (U2). */
export type CopyState = 'saving' | 'saved' | 'unsaved';

interface Ordered {
  id: string;
  order: number;
}

export interface ChipRecord extends Ordered {
  place: ChipPlace;
  kind: 'file' | 'folder' | 'batch';
  name: string;
  into: string;
  /** `into` is within its folder. */
  projectId?: string;
  held: boolean;
  /** Of a folder: how many files it was dropped with. */
  files?: number;
  /** Of a folder: it goes into the one that has its name already. */
  update?: boolean;
  /** Set on a chip for something that was in the workspace already; it has no uploads. */
  existing?: AttachmentRef & { size: number };
  /** What the server last said of what it stands for: its new path, and what is wrong with it. */
  movedTo?: string;
  warning?: string;
}

export interface UploadRecord extends Ordered {
  chipId: string;
  /** A file name; in a folder chip, the path below that folder. */
  name: string;
  size: number;
  isFolder: boolean;
  /** Its drop is listed, but its tab has not read it yet. Until then `size` is 0. */
  isUnread?: true;
  copy: CopyState;
  /** A small file's saved copy, until it lands. Other files have theirs in `chunks`. */
  bytes?: Uint8Array<ArrayBuffer>;
  /** The tab that was handed the original. */
  tabId: string;
  /** Lost uploads of the same file. Their staging is kept until this ends, to be copied from (U5). */
  replaces?: string[];
  landed?: Landed;
  failure?: Problem;
}

/** Uploads that were recorded together, as one stored value. */
export interface UploadGroup {
  id: string;
  rows: UploadRecord[];
}

export interface OutboxRecord extends Ordered {
  operation: Operation;
  createdAt: number;
  /** The tab that queued it. */
  tab: { id: string; startedAt: number };
  /** An edit that was begun without sight of others that have since come to its path. */
  isRival?: true;
  /** `sending`: the server may have it already, so it is too late to cancel. */
  state: 'waiting' | 'sending' | 'refused';
  problem?: Problem;
}

/** What the server has yet to discard. It has the id of an upload, or of a folder's chip. */
export interface CancelRecord extends Ordered {
  /** What it alone did is undone. */
  takeBack?: boolean;
}

export type FileBytes = Blob | Uint8Array<ArrayBuffer>;

export interface SavedBlock {
  /** BLAKE3 of the block as the original gave it. */
  hash: string;
  data: FileBytes;
}

export interface LeaseRecord {
  device: string;
  epoch: number;
  tabId: string;
  expiresAt: number;
}
