import pLimit from 'p-limit';
import { systemClock, type Clock } from '#protocol/clock';
import { BLOCK_BYTES } from '#protocol/limits';
import type { HistoryStore } from '../history/store';
import type { Trash } from '../history/trash';
import type { Projects } from '../projects/projects';
import { BackgroundJobs } from '../storage/background-jobs';
import type { CoreDeps } from '../storage/core-deps';
import { Attachments } from '../workspace/index/attachments';
import { SerialByKey, SharedLock } from '../storage/concurrency';
import { HashIndex } from '../workspace/index/hash-index';
import type { Workspace } from '../workspace/workspace';
import { Committer } from './committer';
import { Destinations } from './destination';
import { DroppedFolders } from './dropped-folders';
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
  clock?: Clock;
  blockBytes?: number;
}

const TIDY_EVERY_MS = 60 * 60 * 1000;
const EXPANDING_AT_ONCE = 4;

/** Reconciles staging before it returns. The hash index catches up in the background. */
export async function openUploads(
  core: CoreDeps,
  {
    workspace,
    projects,
    trash,
    history,
  }: { workspace: Workspace; projects: Projects; trash: Trash; history?: HistoryStore },
  { clock = systemClock, blockBytes = BLOCK_BYTES }: UploadOptions = {},
): Promise<UploadSystem & { close: () => Promise<void> }> {
  const { log } = core;
  const index = new HashIndex(core, workspace, blockBytes, clock);
  const records = new UploadRecords(core.database);
  const staging = new Staging(core, blockBytes);
  const duplicates = new Duplicates(workspace, index, records.effects);
  const droppedFolders = new DroppedFolders(core.database, workspace, records.effects, clock);
  const uploads = new Uploads({
    clock,
    blockBytes,
    log,
    workspace,
    trash,
    index,
    droppedFolders,
    records,
    staging,
    space: new Space(core, history),
    destinations: new Destinations(
      droppedFolders.open.bind(droppedFolders),
      core.extensions,
      projects,
    ),
    knownBlocks: new KnownBlocks(workspace, index, staging, records, blockBytes),
    duplicates,
    committer: new Committer({ workspace, index, records, staging, duplicates, clock, blockBytes }),
    serial: new SerialByKey(),
    landings: new SharedLock(),
    expanding: pLimit(EXPANDING_AT_ONCE),
  });

  const jobs = new BackgroundJobs(log, clock);
  await jobs.run('tidy the uploads', () => uploads.tidy());
  void jobs.run('update the hash index', () => index.refresh());
  jobs.every(TIDY_EVERY_MS, 'tidy the uploads', () => uploads.tidy());

  return {
    uploads,
    hashIndex: index,
    attachments: new Attachments(workspace, index),
    inbox: new Inbox(core, index),
    close: async () => {
      await Promise.all([jobs.close(), uploads.close(), index.close()]);
    },
  };
}
