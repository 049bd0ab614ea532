import type { FileOperation, Outcome } from '#protocol/operations';
import { explain } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { ChangeNotices } from '../workspace/watch/change-notices';
import { Checkpoints, type CheckpointOptions } from './checkpoints';
import { Serial } from '../storage/concurrency';
import { NameSearch } from '../workspace/index/name-search';
import { FileOperations } from './operations';
import type { WorkspacePath } from '../workspace/path';
import { Trash, type TrashLimits } from './trash';
import { Watcher, type Watch } from '../workspace/watch/watcher';
import { Workspace } from '../workspace/workspace';

export interface Files {
  workspace: Workspace;
  trash: Trash;
  checkpoints: Checkpoints;
  nameSearch: NameSearch;
  changeNotices: ChangeNotices;
  watcher?: Watcher;
  /** Durable once it resolves, and safe to repeat after a crash. */
  applyOperation: (operation: FileOperation) => Promise<Outcome>;
}

export interface FilesOptions {
  /** With `false`, changes from outside get no notice, and checkpoints scan everything. */
  watch?: Watch | false;
  trash?: TrashLimits;
  checkpoints?: Omit<CheckpointOptions, 'watcher'>;
}

const PRUNE_EVERY_MS = 60_000;

/** Opens the workspace and all that hangs on it. It reads no folder before it returns. */
export function openFiles(
  core: CoreDeps,
  options: FilesOptions = {},
): Files & { close: () => Promise<void> } {
  const { log } = core;
  const workspace = new Workspace(core);
  const watcher =
    options.watch === false ? undefined : new Watcher(workspace.root, log, options.watch);
  const trash = new Trash(core, workspace, options.trash);
  const checkpoints = new Checkpoints(core, workspace, trash, {
    ...options.checkpoints,
    watcher,
  });
  const operations = new FileOperations(workspace, trash);
  const changeNotices = new ChangeNotices(core, workspace);

  const chores = new Serial();
  const inBackground = (chore: () => Promise<void>): void => {
    chores.run(chore).catch((err: unknown) => log.warn({ err }, 'Could not tidy the workspace'));
  };
  const forgetIfReused = async (path: WorkspacePath): Promise<void> => {
    if (await workspace.describe(path)) workspace.redirects.forget(path);
  };

  workspace.touched.on((paths) => changeNotices.add({ paths, folders: [] }));
  workspace.moved.on((move) => changeNotices.addMove(move));
  watcher?.changed.on((changes) => {
    changeNotices.add(changes);
    for (const path of changes.paths) {
      if (workspace.redirects.targetOf(path)) inBackground(() => forgetIfReused(path));
    }
  });

  inBackground(() => workspace.discardPartials());
  inBackground(() => trash.reconcile());
  inBackground(() => trash.prune());
  const pruning = setInterval(() => inBackground(() => trash.prune()), PRUNE_EVERY_MS).unref();

  return {
    workspace,
    trash,
    checkpoints,
    nameSearch: new NameSearch(workspace, watcher),
    changeNotices,
    watcher,
    applyOperation: (operation) =>
      operations.apply(operation).catch((error: unknown) => Promise.reject(explain(error))),
    close: async () => {
      clearInterval(pruning);
      await checkpoints.close();
      await watcher?.close();
      await chores.idle();
      changeNotices.close();
    },
  };
}
