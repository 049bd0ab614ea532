import pLimit from 'p-limit';
import { every, systemClock, type Clock } from '#protocol/clock';
import { BLOCK_BYTES } from '#protocol/limits';
import type { CoreDeps } from '../storage/core-deps';
import { Attachments } from '../workspace/index/attachments';
import { SerialByKey } from '../storage/concurrency';
import { HashIndex } from '../workspace/index/hash-index';
import type { Workspace } from '../workspace/workspace';
import { Committer } from './committer';
import { Destinations } from './destination';
import { Inbox } from './inbox';
import { KnownBlocks } from './known-blocks';
import { UploadRecords } from './records';
import { Space } from './space';
import { Staging } from './staging';
import { Duplicates } from './duplicates';
import { Uploads } from './uploads';

export interface UploadSystem {
  uploads: Uploads;
  hashIndex: HashIndex;
  attachments: Attachments;
  inbox: Inbox;
}

export interface UploadOptions {
  /** While a run is active no file is renamed under it (U6). */
  isRunActive: () => boolean;
  clock?: Clock;
  blockBytes?: number;
}

const TIDY_EVERY_MS = 60 * 60 * 1000;
const EXPANDING_AT_ONCE = 4;

/** Reconciles staging before it returns. The hash index catches up in the background. */
export async function openUploads(
  core: CoreDeps,
  workspace: Workspace,
  { isRunActive, clock = systemClock, blockBytes = BLOCK_BYTES }: UploadOptions,
): Promise<UploadSystem & { close: () => Promise<void> }> {
  const { log } = core;
  const index = new HashIndex(core, workspace, blockBytes, clock);
  const records = new UploadRecords(core.database);
  const staging = new Staging(core, blockBytes);
  const duplicates = new Duplicates(workspace, index, isRunActive);
  const uploads = new Uploads({
    clock,
    blockBytes,
    log,
    records,
    staging,
    space: new Space(core),
    destinations: new Destinations(workspace, records, core.extensions),
    knownBlocks: new KnownBlocks(workspace, index.table, staging, records, blockBytes),
    committer: new Committer({ workspace, index, records, staging, duplicates, clock, blockBytes }),
    turns: new SerialByKey(),
    expanding: pLimit(EXPANDING_AT_ONCE),
  });
  const warn = (err: unknown): void => log.warn({ err }, 'Could not tidy the uploads');

  workspace.moved.on(({ from, to }) => {
    try {
      core.database.transaction(() => {
        index.table.move(from, to);
        records.moveDroppedFolders(from, to);
      })();
    } catch (error) {
      // The move itself has happened, and must not seem to have failed.
      warn(error);
    }
  });
  await uploads.tidy().catch(warn);
  index.refresh().catch(warn);
  const stopTidying = every(clock, TIDY_EVERY_MS, () => void uploads.tidy().catch(warn));

  return {
    uploads,
    hashIndex: index,
    attachments: new Attachments(workspace, index),
    inbox: new Inbox(core, index),
    close: async () => {
      stopTidying();
      await Promise.all([uploads.close(), index.close()]);
    },
  };
}
