import type { Place } from '#protocol/place';

/** Characters of one run of a page. */
export interface Slice {
  run: number;
  start: number;
  end: number;
}

/** Somewhere that "next" and "previous" lead: a match, a tracked change or a comment. */
export interface Stop {
  kind: 'match' | 'insertion' | 'deletion' | 'comment';
  place: Place;
  /** What to colour on the page. */
  slices?: Slice[];
  /** A comment comes with its replies. */
  said?: { by?: string; text: string }[];
}

export const MOST_MATCHES = 1000;

/** Finds the words whatever their case, the spaces between them, or the shape of their quotes. */
export function patternOf(query: string): RegExp {
  const source = query
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replace(/\s+/g, '\\s+')
    .replace(/-/g, '-\\n?')
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  return new RegExp(source, 'giu');
}
