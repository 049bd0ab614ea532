import { Checkpoints } from './history/checkpoints';
import { HistoryStore, type HistoryOptions } from './history/store';
import { Versions } from './history/versions';
import { Projects } from './projects/projects';
import type { CoreDeps } from './storage/core-deps';
import type { Files } from './transport/deps';
import { ChangeNotices } from './workspace/watch/change-notices';
import { watchWithNode, type Watch } from './workspace/watch/watcher';
import { Workspace } from './workspace/workspace';

export interface FilesOptions extends HistoryOptions {
  /** With `false`, changes from outside get no notice, and each catch-up scans everything. */
  watch?: Watch | false;
}

/** Opens the workspace and its history. It reads no folder before it returns. */
export function openFiles(
  core: CoreDeps,
  { watch = watchWithNode, ...options }: FilesOptions = {},
): Files & { close: () => Promise<void> } {
  const workspace = new Workspace(core, watch || undefined);
  const history = new HistoryStore(core, workspace, options);
  const changeNotices = new ChangeNotices(core, workspace);
  return {
    workspace,
    projects: new Projects(core, workspace),
    history,
    trash: history.trash,
    versions: new Versions(history),
    checkpoints: new Checkpoints(history),
    changeNotices,
    close: async () => {
      await changeNotices.close();
      await Promise.all([workspace.close(), history.close()]);
    },
  };
}
