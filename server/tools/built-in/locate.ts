import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import { notFound, parsePath, type WorkspacePath } from '../../workspace/path';
import type { WorkspaceEntry } from '../../workspace/workspace';
import type { ToolDeps } from '../deps';

export interface Located {
  entry: WorkspaceEntry;
  /** Tells the model that the entry is not under the name that it used. */
  note?: string;
}

type LocateDeps = Pick<ToolDeps, 'workspace' | 'host'>;

/** A model that has seen `pwd` or a traceback will use the absolute path. */
export function pathOf({ workspace, host }: LocateDeps, text: string): WorkspacePath {
  return parsePath(text, isWithin(text, host.workspace) ? host.workspace : workspace.location);
}

/** Finds what the model means by a path, also under an old or look-alike name (U6). */
export async function locate(
  deps: LocateDeps,
  text: string,
  kind?: 'file' | 'folder',
): Promise<Located> {
  const path = pathOf(deps, text);
  const found = await deps.workspace.find(path);
  if (!found) throw notFound(path);
  const { entry, via } = found;
  if (kind === 'file' && entry.kind !== 'file') {
    const what = entry.kind === 'folder' ? 'a folder: use ListFiles' : 'not a regular file';
    throw new HoldallError('not-a-file', `${entry.path || 'The workspace'} is ${what}`);
  }
  if (kind === 'folder' && entry.kind !== 'folder') {
    throw new HoldallError('not-a-folder', `${entry.path} is not a folder`);
  }
  if (!via) return { entry };
  const how = via === 'redirect' ? 'has been renamed to' : 'is spelled';
  return { entry, note: `[${path} ${how} ${entry.path}. Use that path from now on.]` };
}
