import type { Place } from '#protocol/place';

/** Characters of one run of a page, or of one line or part of a text. */
export interface Slice {
  run: number;
  start: number;
  end: number;
}

/** Somewhere that "next" and "previous" lead: a match, a change or a comment. Or a cited passage. */
export interface Stop {
  kind: 'match' | 'passage' | 'insertion' | 'deletion' | 'comment';
  place: Place;
  /** What to colour on the page. */
  slices?: Slice[];
  /** A comment comes with its replies. */
  said?: { by?: string; text: string }[];
}

export const MOST_MATCHES = 1000;

/** The first of the stops, which are in order, that is not before `start`. */
export function firstFrom(stops: Stop[], start?: Stop): Stop | undefined {
  const keyOf = ({ place, slices: [slice] = [] }: Stop): number[] => [
    place.page ?? place.row ?? 0,
    slice?.run ?? 0,
    slice?.start ?? 0,
  ];
  const isReached = (stop: Stop): boolean =>
    stop.place.sheet === start?.place.sheet &&
    (keyOf(stop)
      .map((key, at) => key - keyOf(start!)[at]!)
      .find(Boolean) ?? 0) >= 0;
  return (start && stops.find(isReached)) ?? stops[0];
}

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
