import type { WorkspacePath } from './path';

export type Author = { kind: 'upload' } | { kind: 'user' } | { kind: 'run'; runId: string };

export const USER: Author = { kind: 'user' };

/** Is shown each change as it is made, and may look at the workspace before and after. */
export interface Observer {
  /** `work` alters `paths` and nothing else, but for making the folders above them. */
  change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T>;
  /** `work` may alter anything. `signal` ends the wait for it to begin. */
  command<T>(author: Author, work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
}

export const NO_OBSERVER: Observer = {
  change: (_author, _paths, work) => work(),
  command: (_author, work) => work(),
};
