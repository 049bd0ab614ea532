import { hasCode } from '#protocol/errors';
import type { WorkspaceEntry } from './entries';
import { folderOf, ROOT, type WorkspacePath } from './path';
import type { WorkspaceReader } from './reader';

const MOST_SEARCHED = 20_000;

/**
 * Where the file or folder that had `version` at `path` is now. A version survives a rename, so
 * this needs no record of moves, and finds those of any program. It looks near `path` first.
 */
export async function follow(
  workspace: WorkspaceReader,
  path: WorkspacePath,
  version: string,
): Promise<WorkspaceEntry | undefined> {
  const unmoved = await workspace.stat(path).catch(ifUnreachable);
  if (unmoved?.version === version) return unmoved;

  const folders = new Set<WorkspacePath>();
  for (let above = path; above !== ROOT;) folders.add((above = folderOf(above)));
  let searched = 0;
  for (const folder of folders) {
    const entries = (await workspace.list(folder).catch(ifUnreachable)) ?? [];
    for (const entry of entries.filter(({ isLink }) => !isLink)) {
      if (entry.version === version) return entry;
      if (entry.kind === 'folder') folders.add(entry.path);
    }
    searched += entries.length;
    if (searched > MOST_SEARCHED) return undefined;
  }
}

function ifUnreachable(error: unknown): undefined {
  if (hasCode(error, 'io-failed', 'internal')) throw error;
}
