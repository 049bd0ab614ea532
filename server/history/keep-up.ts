// Notes what other programs and uploads did, and copies it ahead of any need.
import type { BackgroundJobs } from '../storage/background-jobs';
import type { WorkspacePath } from '../workspace/path';
import type { Watcher } from '../workspace/watch/watcher';
import type { Workspace } from '../workspace/workspace';
import type { KnownFile } from './file-state';
import { QUICK_COPY_BYTES, type Recorder } from './recorder';

interface Kept {
  workspace: Workspace;
  recorder: Recorder;
  tidy(): Promise<void>;
}

/** How long the workspace is left in peace before it is looked at. */
const QUIET_MS = 1000;
/** How long a large file is left in peace before it is copied. */
const REST_MS = 5000;
const ROUND_MS = 5000;
/** One file is copied at no more than this on average, so a growing log does not use up the budget. */
const BYTES_PER_MS = 500;
const TIDY_EVERY_MS = 24 * 60 * 60_000;

export function keepUp(store: Kept, watcher: Watcher, jobs: BackgroundJobs): void {
  const { workspace, recorder } = store;
  const notBefore = new Map<WorkspacePath, number>();
  let isBehind = true;
  let tidiedAt = Date.now() - TIDY_EVERY_MS + 3 * ROUND_MS;

  const isDue = ({ path, state: { size, changedAt } }: KnownFile): boolean => {
    const now = Date.now();
    const isResting = size > QUICK_COPY_BYTES && Math.abs(now - changedAt) < REST_MS;
    if (isResting || notBefore.has(path)) {
      isBehind = true;
      return false;
    }
    notBefore.set(path, now + size / BYTES_PER_MS);
    return true;
  };

  const round = async (): Promise<void> => {
    if (!(await workspace.root.exists())) return;
    if (isBehind) {
      isBehind = false;
      for (const [path, time] of notBefore) if (time <= Date.now()) notBefore.delete(path);
      await recorder.catchUp();
      await recorder.fill(isDue);
    }
    if (Date.now() - tidiedAt < TIDY_EVERY_MS) return;
    tidiedAt = Date.now();
    await store.tidy();
  };

  const putOff = jobs.after(QUIET_MS, 'keep the history up to date', round);
  watcher.changed.on(() => {
    isBehind = true;
    putOff();
  });
  // This one is never put off, since some workspaces are never quiet.
  jobs.every(ROUND_MS, 'keep the history up to date', round);
}
