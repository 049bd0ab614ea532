import type { LimitFunction } from 'p-limit';
import type { Logger } from 'pino';
import type { Clock } from '#protocol/clock';
import type { Trash } from '../history/trash';
import type { SerialByKey, SharedLock } from '../storage/concurrency';
import type { HashIndex } from '../workspace/index/hash-index';
import type { Workspace } from '../workspace/workspace';
import type { Committer } from './committer';
import type { Destinations } from './destination';
import type { DroppedFolders } from './dropped-folders';
import type { Duplicates } from './duplicates';
import type { KnownBlocks } from './known-blocks';
import type { UploadRecords } from './records';
import type { Space } from './space';
import type { Staging } from './staging';

/** What all uploads share. */
export interface UploadDeps {
  clock: Clock;
  blockBytes: number;
  log: Logger;
  workspace: Workspace;
  trash: Trash;
  index: HashIndex;
  droppedFolders: DroppedFolders;
  records: UploadRecords;
  staging: Staging;
  space: Space;
  destinations: Destinations;
  knownBlocks: KnownBlocks;
  duplicates: Duplicates;
  committer: Committer;
  /** By upload id, so that no two steps of one upload overlap. */
  serial: SerialByKey;
  /** No upload lands during a take-back, or it could come to rest on a file that is leaving. */
  landings: SharedLock;
  /** For work that turns a short message into a block in memory: copying and inflating. */
  expanding: LimitFunction;
}
