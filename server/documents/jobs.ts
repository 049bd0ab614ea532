// What the server and a reader process say to each other.
import type { Problem } from '#protocol/errors';
import type { TrackedChange, TrackedDecision } from '#protocol/history';
import type { Inventory } from './compare/losses';
import type { Format } from './formats';

/** Providers scale down whatever is larger, so more would only cost upload time. */
export const LONGEST_SIDE = 1568;

/** `number` counts pages, slides or sheets. A sheet is drawn from `row` on. */
export type DrawingTask = { want: 'page'; number: number; row?: number } | { want: 'pdf' };

/** `texts` has one entry for each page of the PDF. */
export interface Printed {
  pdf: Buffer;
  texts: (string | undefined)[];
}

/** A page, slide or sheet as it is laid out. `of` says what a picture shows. */
export interface PageView {
  pictures: { of: string; bytes: Buffer }[];
  /** Only of a Word file, whose Markdown has no pages. */
  text?: string;
}

export type Task =
  | DrawingTask
  | { want: 'markdown' }
  | { want: 'picture'; number: number; longestSide: number }
  | { want: 'ocr'; page: number; languages: Record<string, string> }
  | { want: 'sound'; from: number }
  | { want: 'rework'; rework: Rework }
  | ({ want: 'compare' } & Comparison);

/** Its input is two versions, one after the other. */
export interface Comparison {
  as: 'text' | 'markdown';
  oldBytes: number;
  /** Of each version's slides. */
  looks?: string[][];
}

/** A file of its own. `next` is the second at which the part after it starts. */
export interface SoundPart {
  bytes: Buffer;
  next?: number;
}

/** A check of an Office file, or a change to it. */
export type Rework =
  | { kind: 'fill' }
  | { kind: 'inventory'; extension: string; isForDiff?: boolean }
  | { kind: 'calculate'; before?: Buffer }
  | { kind: 'tracked'; decision?: Omit<TrackedDecision, 'version'> }
  | { kind: 'edit-cells'; cells: CellEdit[] }
  | ({ kind: 'edit-text' } & TextEdit);

export interface CellEdit {
  cell: string;
  value: string | number | boolean | null;
}

export interface TextEdit {
  oldText: string;
  newText: string;
  track?: boolean;
  comment?: string;
}

export interface Reworked {
  /** For the model. */
  notes: string[];
  /** Those of the notes that the owner should see too. */
  warnings?: string[];
  /** The new file, if it differs. */
  bytes?: Buffer;
  inventory?: Inventory;
  tracked?: TrackedChange[];
}

/** All that a result depends on, but for the file's bytes. */
export type Job = Task & { format: Format; extension: string };

/** A job is followed by its file, in pieces. */
export type ToReader = { job: Job; size: number; memoryBytes: number } | { piece: Uint8Array };

export type FromReader = { isSpent: boolean } & ({ result: Uint8Array } | { problem: Problem });

export const NOUNS: Record<Format, string> = {
  pdf: 'PDF',
  image: 'image',
  office: 'document',
  audio: 'recording',
  page: 'web page',
};
