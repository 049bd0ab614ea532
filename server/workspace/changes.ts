import type { Entry } from '#protocol/files';
import type { Author, Observer } from './authors';
import type { WorkspacePath } from './path';
import type { WorkspaceReader } from './reader';

/** What writing and adopting files need of the workspace. */
export interface Changeable extends Pick<WorkspaceReader, 'root' | 'stat'> {
  readonly observer: Observer;
  change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T>;
  assertNewName(path: WorkspacePath, kind: Entry['kind']): Promise<void>;
}
