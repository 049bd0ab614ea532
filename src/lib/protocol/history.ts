// Earlier versions of files, and the views of them. The notice `history` says that there is more.
import * as z from 'zod/mini';
import type { Entry, Usage } from './files';
import { PathText } from './schema';

/** `user` is the drawer, `outside` another program, and `unknown` how a file was first found. */
export type ChangedBy =
  'agent' | 'mcp' | 'user' | 'http' | 'upload' | 'undo' | 'restore' | 'outside' | 'unknown';

export interface FileVersion {
  id: string;
  at: number;
  size: number;
  by: ChangedBy;
  /** What an entry or a turn's change calls it. */
  version: string;
  /** It is what the file holds now. */
  current?: boolean;
  /** The name that it had then, if that was another. */
  formerPath?: string;
}

export interface FileHistory {
  /** Newest first. Only those whose content can be had. */
  versions: FileVersion[];
}

export interface TrashItem {
  id: string;
  /** Where it was. */
  path: string;
  kind: Entry['kind'];
  /** For a folder, that of all it holds. */
  size: number;
  deletedAt: number;
  reason: 'deleted' | 'replaced' | 'undone' | 'cleared';
  /** For a file that a command or another program deleted. */
  by?: ChangedBy;
  /** For a file that a search found in a deleted folder: that folder. */
  within?: string;
}

export interface TrashListing {
  /** Newest first. */
  items: TrashItem[];
  /** Commands and other programs have deleted more files than these. */
  truncated: boolean;
  bytes: number;
  /** The budget that it shares with the history. */
  maxBytes: number;
  maxDays: number;
}

/** The part of the trash that has a `by`, each file with the id of its last version. */
export interface DeletedFiles {
  files: (Pick<FileVersion, 'id' | 'at' | 'size' | 'by'> & { path: string })[];
  truncated: boolean;
}

export interface HistoryUse {
  /** All copies and the trash, and the parts that are earlier versions and the trash. */
  bytes: number;
  earlierBytes: number;
  trashBytes: number;
  budgetBytes: number;
  /** The budget follows the disk. */
  isAutomatic: boolean;
  /** Present files that have no copy yet. */
  uncopied: Usage;
  /** What was lost to a damaged index, and where that index is kept. */
  damage?: string;
}

export const BudgetChange = z.object({
  /** Null follows the disk. */
  budgetBytes: z.nullable(z.int().check(z.gte(0))),
});

/** A turn of a chat, or one call over MCP. */
export interface TurnSummary {
  runId: string;
  by: 'agent' | 'mcp';
  /** For a call over MCP, the tool and what it was given. */
  label?: string;
  at: number;
  total: number;
  /** The first few. */
  paths: string[];
  isUndone: boolean;
}

export interface FileChange {
  path: string;
  kind: Entry['kind'];
  change: 'created' | 'changed' | 'deleted';
  /** After the turn; for a deleted file, before it. */
  size: number;
  /** The file's version after the turn. */
  version?: string;
  /** A rename is listed as a file deleted and a file created, each naming the other. */
  movedFrom?: string;
  movedTo?: string;
  /** Where the file is now, if it has been renamed since. */
  nowAt?: string;
  /** There is neither content to compare nor a rename or permissions to explain. */
  noDiff?: boolean;
  /** The limit in bytes, if a version is too large to compare. */
  overLimit?: number;
  /** A script, a log or a cache, rather than a result. */
  scratch?: boolean;
  /** Someone else may have made this change, so undo asks first. */
  uncertain?: boolean;
  /** It may as well be another turn's or program's, so it is not among the turn's results. */
  contested?: boolean;
  /** No copy of the earlier content was kept, so undo cannot bring it back. */
  unrestorable?: boolean;
}

export interface TurnChanges {
  runId: string;
  /** The first few hundred: results, then scratch files. A folder is listed only if nothing in it is. */
  changes: FileChange[];
  /** A rename counts once, here and in the number of those that `changes` leaves out. */
  total: number;
  unlisted?: number;
  /** The latest undo of this turn. */
  undo?: UndoResult;
  findings?: Finding[];
}

/** What is wrong with an Office file that a turn left. */
export interface Finding {
  path: string;
  /** What it had before the turn, and has no more: "all 5 sparklines". */
  dropped?: string[];
  /** Why its program will not open it. */
  fault?: string;
  /** Sentences about its formulas, which name the error cells. */
  warnings?: string[];
}

export type FileDiff = (
  | { kind: 'text'; hunks: DiffHunk[] }
  | { kind: 'document'; cells: CellChange[]; passages: PassageChange[] }
  | { kind: 'unavailable'; reason: 'not-text' | 'too-large' | 'no-copy' | 'unreadable' }
) &
  Pick<Finding, 'dropped' | 'fault'> & {
    /** Sentences about what else differs, such as the name or the encoding, or why there is no diff. */
    notes?: string[];
    /** There are more changes than these. */
    truncated?: boolean;
    /** The later version has tracked changes. */
    hasTracked?: boolean;
    /** The ids of the two in the history. */
    versions?: { before?: string; after?: string };
  };

export interface CellChange {
  sheet: string;
  /** `B3`, the row `5:5` or the column `C:C`. Without it, the change is to the sheet itself. */
  cell?: string;
  /** A `result` is that of a formula which stayed the same. */
  change: 'edited' | 'result' | 'added' | 'removed' | 'moved';
  /** The number that a moved row had. `after` is what it holds. */
  from?: number;
  before: string;
  after: string;
}

/** Paragraphs or a slide, as they read with their tracked changes accepted. */
export interface PassageChange {
  /** A page, a slide, a sheet or the heading above. */
  place?: string;
  before: string;
  after: string;
  /** Its number in each version that has it. */
  slides?: { before?: number; after?: number };
}

export interface DiffHunk {
  oldStart: number;
  newStart: number;
  /** Each starts with `+`, `-` or a space. */
  lines: string[];
}

/** `start` and `end` are the text around it. A paragraph's end is `¶`. */
export interface TrackedChange {
  kind: 'text' | 'move' | 'format';
  author: string;
  date?: string;
  start: string;
  deleted: string;
  inserted: string;
  end: string;
}

export interface TrackedChanges {
  version: string;
  changes: TrackedChange[];
}

export const TrackedDecision = z.object({
  action: z.enum(['accept', 'reject']),
  /** Of the file, as it was listed. */
  version: z.string(),
  /** Places in that list, from 0. Without them, all. */
  changes: z.optional(z.array(z.int().check(z.gte(0)))),
});
export type TrackedDecision = z.infer<typeof TrackedDecision>;

export interface Settled {
  /** The id of the version to restore, to take the decision back. */
  before?: string;
}

/** If anything is in the way that the request does not settle, nothing is changed. */
export const UndoRequest = z.object({
  /** Undo just these files and folders, by the paths that the turn left. The rest is kept. */
  only: z.optional(z.array(PathText).check(z.minLength(1))),
  /** The uncertain changes to undo as well. Those that a list leaves out stay. */
  confirmed: z.optional(z.union([z.literal('all'), z.array(PathText)])),
  /** Go back to before this turn: also undo these later turns, as the preview named them. */
  later: z.optional(z.array(z.string().check(z.maxLength(200)))),
  /** Also undo files that have changed since. What they hold now stays in their history. */
  overwrite: z.optional(z.boolean()),
  /** Undo what can be undone, and leave the rest for later. */
  partial: z.optional(z.boolean()),
});
export type UndoRequest = z.infer<typeof UndoRequest>;

export interface SkippedChange {
  path: string;
  reason: 'edited-since' | 'uncertain' | 'in-use' | 'too-large' | 'no-copy' | 'failed' | 'kept';
  /** As in `FileChange`. The app then offers to leave it. */
  contested?: boolean;
  /** The reason as a sentence. */
  message: string;
}

export interface UndoPlan {
  /** The first few hundred, under the names that the files have now. */
  steps: { path: string; action: 'restore' | 'remove'; formerPath?: string; movedFrom?: string }[];
  total: number;
  obstacles: SkippedChange[];
}

export interface UndoPreview extends UndoPlan {
  /** Where later turns built on the same files: the way back to before this one. */
  later?: UndoPlan & { turns: TurnSummary[] };
}

/** Undo can be repeated, as to finish it. The result covers all attempts. */
export interface UndoResult {
  /** Put back as they were before the turn. */
  restored: string[];
  /** Made by the turn, and now in the trash. */
  removed: string[];
  /** What the turn had renamed, by the names that it gave. `restored` has the old names. */
  movedBack?: string[];
  /** What `only` left out. */
  kept?: string[];
  skipped: SkippedChange[];
  /** Nothing was changed, because of `skipped`. `preview` then has the choices. */
  refused?: boolean;
  preview?: UndoPreview;
}
