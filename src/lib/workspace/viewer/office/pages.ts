import type { Slice, Stop } from './stops';

/** A piece of text in one style on one line, in the units of its page's size. */
export interface Run {
  text: string;
  font: string;
  x: number;
  y: number;
  w: number;
  h: number;
  /** In CSS, about the run's top left corner. */
  transform?: string;
}

/** A Word file's pages or a deck's slides. Indexes start at 0. */
export interface Pages {
  noun: 'page' | 'slide';
  count: number;
  sizeOf(index: number): { width: number; height: number };
  draw(index: number, pixels: number): Promise<ImageBitmap>;
  runsOf(index: number): Promise<Run[]>;
  /** Tracked changes and comments, in the order of reading. */
  remarks(): Promise<Stop[]>;
  /** Set while only the first pages are laid out. What it gives has the same `close`. */
  more?: () => Promise<Pages>;
  isHidden?(index: number): boolean;
  notesOf?(index: number): string | undefined;
  close: () => void;
}

/** Each page's runs are asked for once, as the renderer must draw a slide to find them. */
export function remembered<T>(make: (index: number) => Promise<T>): (index: number) => Promise<T> {
  const made: Promise<T>[] = [];
  return (index) => (made[index] ??= make(index));
}

/** What parts a run from the one before it, if the two do not touch. */
export function gapBefore(runs: Run[], index: number): string {
  const [before, run] = [runs[index - 1], runs[index]!];
  if (!before) return '';
  if (Math.abs(run.y - before.y) > before.h / 2) return '\n';
  return run.x - before.x - before.w > before.h / 8 ? ' ' : '';
}

/** Finds a phrase as it reads with the changes accepted, and also in the runs that are `deleted`. */
export function matchesIn(runs: Run[], pattern: RegExp, deleted: Slice[]): Slice[][] {
  const gone = new Set(deleted.map(({ run }) => run));
  const accepted = runs.map((run, index) => (gone.has(index) ? { ...run, text: '' } : run));
  const struck = search(runs, pattern).filter((match) => match.some(({ run }) => gone.has(run)));
  return [...search(accepted, pattern), ...struck].sort(([a], [b]) => a!.run - b!.run);
}

/** Across runs and lines, since Word parts a sentence at will. */
function search(runs: Run[], pattern: RegExp): Slice[][] {
  let text = '';
  const starts = runs.map((run, index) => {
    text += gapBefore(runs, index) + run.text;
    return text.length - run.text.length;
  });
  return [...text.matchAll(pattern)].map(({ index: from, 0: { length } }) =>
    starts.flatMap((at, run) => {
      const [start, end] = [Math.max(from - at, 0), from + length - at];
      return end > 0 && start < runs[run]!.text.length ? { run, start, end } : [];
    }),
  );
}
