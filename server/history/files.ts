import type { FileOperation, Outcome } from '#protocol/operations';
import { BackgroundJobs } from '../storage/background-jobs';
import { explain } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { ChangeNotices } from '../workspace/watch/change-notices';
import { Checkpoints } from './checkpoints';
import { NameSearch } from '../workspace/index/name-search';
import { FileOperations, type Intent } from './operations';
import type { WorkspacePath } from '../workspace/path';
import { HistoryStore, type HistoryOptions } from './store';
import type { Trash } from './trash';
import { Versions } from './versions';
import { Watcher, type Watch } from '../workspace/watch/watcher';
import { Workspace } from '../workspace/workspace';

export interface Files {
  workspace: Workspace;
  history: HistoryStore;
  versions: Versions;
  trash: Trash;
  checkpoints: Checkpoints;
  nameSearch: NameSearch;
  changeNotices: ChangeNotices;
  watcher?: Watcher;
  /** Durable once it resolves, and safe to repeat after a crash. */
  applyOperation: (operation: FileOperation, intent?: Intent) => Promise<Outcome>;
}

export interface FilesOptions extends Omit<HistoryOptions, 'watcher'> {
  /** With `false`, changes from outside get no notice, and checkpoints scan everything. */
  watch?: Watch | false;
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
  const history = new HistoryStore(core, workspace, { ...options, watcher });
  const { trash } = history;
  const operations = new FileOperations(workspace, trash);
  const changeNotices = new ChangeNotices(core, workspace);

  const jobs = new BackgroundJobs(log);
  const forgetIfReused = async (path: WorkspacePath): Promise<void> => {
    if (await workspace.describe(path)) workspace.redirects.forget(path);
  };

  workspace.touched.on((paths) => changeNotices.add({ paths, folders: [] }));
  workspace.moved.on((move) => changeNotices.addMove(move));
  watcher?.changed.on((changes) => {
    changeNotices.add(changes);
    for (const path of changes.paths) {
      if (!workspace.redirects.targetOf(path)) continue;
      void jobs.run('check an old name', () => forgetIfReused(path));
    }
  });

  void jobs.run('remove unfinished writes', () => workspace.discardPartials());
  void jobs.run('check the trash', () => trash.reconcile());
  void jobs.run('prune the trash', () => trash.prune());
  jobs.every(PRUNE_EVERY_MS, 'prune the trash', () => trash.prune());

  return {
    workspace,
    history,
    versions: new Versions(history),
    trash,
    checkpoints: new Checkpoints(history),
    nameSearch: new NameSearch(workspace, watcher),
    changeNotices,
    watcher,
    applyOperation: (operation, intent) =>
      operations.apply(operation, intent).catch((error: unknown) => Promise.reject(explain(error))),
    close: async () => {
      await history.close();
      await watcher?.close();
      await jobs.close();
      changeNotices.close();
    },
  };
}
