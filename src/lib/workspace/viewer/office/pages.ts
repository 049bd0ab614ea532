import type { Area } from '#protocol/place';
import { occurrences, passageStops, slicesOf, type Matcher, type Sought } from '../matching';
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

/** The pages of a Word file or a PDF, or a deck's slides. Indexes start at 0. */
export interface Pages {
  noun: 'page' | 'slide';
  count: number;
  sizeOf(index: number): { width: number; height: number };
  draw(index: number, pixels: number, signal?: AbortSignal): Promise<ImageBitmap>;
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
export function matchesIn(runs: Run[], matcher: Matcher, deleted: Slice[]): Slice[][] {
  const gone = new Set(deleted.map(({ run }) => run));
  const accepted = runs.map((run, index) => (gone.has(index) ? { ...run, text: '' } : run));
  const isStruck = (match: Slice[]): boolean => match.some(({ run }) => gone.has(run));
  const struck = slicesOf(textsOf(runs), matcher).filter(isStruck);
  const kept = slicesOf(textsOf(accepted), matcher);
  return [...kept, ...struck].sort(([a], [b]) => a!.run - b!.run);
}

/** Looks around the place's page first, which a model may have miscounted, and then everywhere. */
export async function passageOn(pages: Pages, place: Sought, signal: AbortSignal): Promise<Stop[]> {
  const page = Math.min(place.page ?? 1, pages.count);
  if (!place.text || place.area) return place.page ? [{ kind: 'passage', place: { page } }] : [];
  // Reading a page takes time. A single word may yet stand whole on a later one.
  const isFirstEnough = !place.page && !place.repeats && place.text.trim().includes(' ');
  const all = Array.from({ length: pages.count }, (_, index) => index + 1);
  for (const numbers of place.page ? [all.slice(Math.max(page - 2, 0), page + 1), all] : [all]) {
    const texts: string[] = [];
    const starts = new Map<number, number>();
    for (const number of numbers) {
      signal.throwIfAborted();
      starts.set(number, texts.length);
      const here = textsOf(await pages.runsOf(number - 1).catch(() => []));
      texts.push(...here);
      if (isFirstEnough && occurrences(here.join(''), place.text).length > 0) break;
    }
    const [found] = passageStops(texts, place, starts.get(page));
    const said = found && [{ text: wordsOf(texts, found.slices!) }];
    const stops = [...starts].flatMap(([page, start]): Stop[] => {
      const slices = found?.slices
        ?.filter(({ run }) => run >= start && run < (starts.get(page + 1) ?? Infinity))
        .map((slice) => ({ ...slice, run: slice.run - start }));
      return slices?.length ? [{ kind: 'passage', place: { page }, slices, said }] : [];
    });
    if (found) return stops;
  }
  return [];
}

/** The words on the lines that pass through an area of a page. */
export async function textIn(pages: Pages, index: number, area: Area): Promise<string> {
  const { width, height } = pages.sizeOf(index);
  const [left, top, across, down] = area.map(
    (part, at) => (part * (at % 2 ? height : width)) / 100,
  ) as Area;
  const isInside = ({ x, y, w, h }: Run): boolean =>
    x + w > left && x < left + across && y + h / 2 > top && y + h / 2 < top + down;
  const runs = await pages.runsOf(index).catch(() => []);
  return textsOf(runs.filter(isInside)).join('').replace(/\s+/g, ' ').trim();
}

/** From the first slice to the last, with whatever lies between. */
function wordsOf(texts: string[], slices: Slice[]): string {
  const [first, last] = [slices[0]!, slices.at(-1)!];
  const upToEnd = texts.slice(first.run, last.run).join('') + texts[last.run]!.slice(0, last.end);
  return upToEnd.slice(first.start).replace(/\s+/g, ' ');
}

/** Each with the gap after it. Matches go across them, since Word parts a sentence at will. */
function textsOf(runs: Run[]): string[] {
  return runs.map(
    ({ text }, index) => text + (runs[index + 1] ? gapBefore(runs, index + 1) : '\n'),
  );
}
