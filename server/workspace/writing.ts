import { HoldallError } from '#protocol/errors';
import { ignoring } from '../storage/disk';
import type { Author } from './authors';
import { entryOf, versionOf, type WorkspaceEntry } from './entries';
import type { Anchor } from './disk/confinement';
import { Folder } from './disk/folder';
import { nameTaken, type WorkspacePath } from './path';
import type { DiskPath } from './disk/raw-names';
import { copyFile, createFile, withPartial, type ByteSource } from './disk/transfer';
import type { Changeable } from './changes';

export interface WriteOptions {
  /** Write only if the file has this version; with null, only if there is none. */
  version?: string | null;
  /** Permissions. By default a replaced file's are kept. */
  mode?: number;
  /** The file was here before, so the rules for new names do not apply. */
  restoring?: boolean;
  /** Keeps an existing file just before it is replaced. By default the history does. */
  onReplace?: (folder: Folder, path: WorkspacePath) => Promise<unknown>;
  /** Hears what the file will be, just before it takes its place. What it notes outlasts a crash. */
  onReady?: (entry: WorkspaceEntry) => void;
  within?: Anchor;
}

export function versionChanged(path: string): HoldallError {
  return new HoldallError('version-changed', `${path} has changed since it was last seen`);
}

/** Writes in `scratch`, out of the workspace's sight, and then renames into place. */
export async function writeFile(
  workspace: Changeable,
  scratch: string,
  path: WorkspacePath,
  content: ByteSource,
  author: Author,
  { version, mode, restoring, onReplace, onReady, within }: WriteOptions,
): Promise<WorkspaceEntry> {
  const { root } = workspace;
  const { disk } = root;
  const real = await root.resolve(path);
  const existing = await workspace.stat(real);
  if (existing && existing.kind !== 'file') {
    throw new HoldallError('not-a-file', `${path || 'The workspace'} is not a file`);
  }
  if (!existing && !restoring) await workspace.assertNewName(real, 'file');
  const before = existing && (await root.atName(real, (folder, name) => folder.lstat(name)));

  const { observer } = workspace.catalogue;
  const keep = onReplace ?? observer.keepReplaced.bind(observer);
  // A commit that meets another mount is made twice.
  let keptVersion: string | undefined;
  const commit = (from: DiskPath): Promise<WorkspaceEntry> => {
    const replace = async (folder: Folder, name: string): Promise<WorkspaceEntry> => {
      const current = await folder.lstat(name);
      if (version === null && current) throw nameTaken(path);
      const currentVersion = current && versionOf(current);
      if (version && version !== currentVersion) throw versionChanged(path);
      if (current && currentVersion !== keptVersion) await keep(folder, real);
      keptVersion = currentVersion;
      const entry = entryOf(path, await disk.lstat(from));
      onReady?.(entry);
      await disk.rename(from, folder.at(name));
      await folder.sync();
      return entry;
    };
    return workspace.change(author, [real], () =>
      root.atName(real, replace, { create: true, within }),
    );
  };

  return (await Folder.make(disk, scratch)).use((staging) =>
    withPartial(staging, async (staged) => {
      await createFile(disk, staged, content, { mode: mode ?? before?.mode });
      const written = await commit(staged).catch(ignoring('EXDEV'));
      if (written) return written;
      return root.atName(real, (folder) =>
        withPartial(folder, async (copy) => {
          await copyFile(disk, await disk.open(staged, 'r'), copy);
          return commit(copy);
        }),
      );
    }),
  );
}
