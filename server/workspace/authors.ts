import type { Decision, Question } from '#protocol/approvals';
import type { ChangedBy } from '#protocol/history';
import type { Difference } from './catalogue/file-state';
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
  /** It can change nothing outside this folder. */
  folder?: WorkspacePath;
  /** The process above all of the command's, once it runs in a sandbox. */
  sandboxProcess?: () => number | undefined;
  /** Ends the wait for the command to begin. */
  signal?: AbortSignal;
  /** Asks the user whether the command may run, and throws if they say no. */
  permit?: (question: Question) => Promise<Decision>;
}

/** Someone whose work a change may be. */
export interface Writer {
  by: ChangedBy;
  runId?: string;
  /** False if the catalogue may have been behind when they began, or a crash came in between. */
  isCertain: boolean;
}

/** With no writers, a change is another program's. */
export interface Verdict {
  writers: Writer[];
  /** Someone else may have had a hand in it. */
  uncertain: boolean;
  /** It may as well be someone else's alone. */
  contested: boolean;
}

export type Judge = (change: Difference) => Verdict;

export function verdictOn(all: Writer[]): Verdict {
  const writers = [...new Map(all.map((one) => [one.runId ?? one.by, one])).values()];
  const contested = writers.length > 1;
  return { writers, contested, uncertain: contested || all.some(({ isCertain }) => !isCertain) };
}

/** The history's part in the catalogue's work: it knows who is at work, and copies in time. */
export interface Observer {
  readonly isCommandExpected: boolean;
  /** Those who may be changing anything at all. */
  writers(): Writer[];
  /** `work` may alter anything. */
  command<T>(author: Author, work: () => Promise<T>, options: CommandOptions): Promise<T>;
  /** Around a change to `paths` and nothing else, but for making the folders above them. */
  beforeChange(author: Author, paths: WorkspacePath[], isUpToDate: boolean): Promise<Writer>;
  afterChange(writer: Writer, paths: WorkspacePath[], isRecorded: boolean): Promise<void>;
  /** Called within a change, just before it replaces the file at `path`. */
  keepReplaced(folder: Folder, path: WorkspacePath): Promise<void>;
  /** The function returned hears how the catch-up ended. */
  onCatchUp(): (isRecorded: boolean) => void;
  /** Sees what a scan has found before that is recorded, and may set the hashes of its files. */
  onScan(differences: Difference[], writers: Writer[]): Promise<Judge>;
}
