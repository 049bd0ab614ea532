import type { Decision, Question } from '#protocol/approvals';
import type { Folder } from './disk/folder';
import type { WorkspacePath } from './path';

export type Author =
  { kind: 'upload' | 'user' | 'http' | 'undo' | 'restore' } | { kind: 'run'; runId: string };

export const USER: Author = { kind: 'user' };
export const HTTP: Author = { kind: 'http' };
export const UNDO: Author = { kind: 'undo' };
export const RESTORE: Author = { kind: 'restore' };

export interface CommandOptions {
  /** The command or its code, for the names of files in it. */
  text?: string;
  /** The process above all of the command's, once it runs in a sandbox. */
  sandboxProcess?: () => number | undefined;
  /** Ends the wait for the command to begin. */
  signal?: AbortSignal;
  /** Asks the user whether the command may run, and throws if they say no. */
  permit?: (question: Question) => Promise<Decision>;
}

/** Is shown each change as it is made, and may look at the workspace before and after. */
export interface Observer {
  /** `work` alters `paths` and nothing else, but for making the folders above them. */
  change<T>(author: Author, paths: WorkspacePath[], work: () => Promise<T>): Promise<T>;
  /** `work` may alter anything. */
  command<T>(author: Author, work: () => Promise<T>, options: CommandOptions): Promise<T>;
  /** Called within a change, just before it replaces the file at `path`. */
  keepReplaced(folder: Folder, path: WorkspacePath): Promise<void>;
}

export const NO_OBSERVER: Observer = {
  change: (_author, _paths, work) => work(),
  command: (_author, work) => work(),
  keepReplaced: () => Promise.resolve(),
};
