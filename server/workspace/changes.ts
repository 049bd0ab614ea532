import type { Entry } from '#protocol/files';
import type { Author } from './authors';
import type { WorkspacePath } from './path';
import type { WorkspaceReader } from './reader';

/** What writing and adopting files need of the workspace. */
export interface Changeable extends Pick<WorkspaceReader, 'root' | 'stat' | 'catalogue'> {
  change<T>(
    author: Author,
    paths: WorkspacePath[],
    work: () => Promise<T>,
    options?: { willBeNoted?: boolean },
  ): Promise<T>;
  assertNewName(path: WorkspacePath, kind: Entry['kind']): Promise<void>;
}
