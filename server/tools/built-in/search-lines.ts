// The lines that SearchFiles reports, numbered as ReadFile numbers them.
import { parseMark, placeOf } from '#protocol/document-marks';
import { MiB } from '#protocol/limits';
import { linesOf } from '../../documents/line-window';
import { ocrGapIn, slotIn, withoutOcrNotes } from '../../documents/scanned-pages';
import type { SearchPattern } from './search-pattern';

const EXCERPT_CHARS = 240;
const LONGEST_LINE = 4 * MiB;
export const NOT_YET_READ = 'its scans or speech are not read yet: ReadFile does that';

export interface LineMatch {
  /** Its number, its page and its text. */
  line: string;
  /** The lines before and after it, where they hold text and do not match. */
  around: [before?: string, after?: string];
}

/** Also finds words that a line end or a document's emphasis interrupts, and names the page. */
export async function* matchesIn(
  text: AsyncIterable<string>,
  pattern: SearchPattern,
  { isDocument = false, onGap }: { isDocument?: boolean; onGap?: (why: string) => void } = {},
): AsyncGenerator<LineMatch> {
  let [number, place, previous] = [0, '', ''];
  const aside = (at: number, line = ''): string | undefined =>
    line.trim() && !(isDocument && parseMark(line)) ? `  ${at}- ${excerpt(line, 0)}` : undefined;
  for await (const lines of overlapping(linesOf(text, LONGEST_LINE))) {
    const gap = onGap && gapIn(lines);
    if (gap) onGap(gap);
    const words = isDocument ? lines.map(withoutOcrNotes) : lines;
    const plain = isDocument ? words.map(withoutMarkup) : words;
    const joins = (line: string): boolean => isDocument || (!!pattern.words && line.endsWith('-'));
    const pairs = plain.map((line, n) => (joins(line) ? `${line} ${plain[n + 1] ?? ''}` : ''));
    const inLines = pattern.inLines(words);
    const inPairs = pairs.some(Boolean) ? pattern.inLines(pairs) : [];
    for (const [n, line] of words.slice(0, -1).entries()) {
      number++;
      const mark = isDocument && parseMark(line);
      const [inLine = -1, inPair = -1, inNext = -1] = [inLines[n], inPairs[n], inLines[n + 1]];
      const isInPair = inPair >= 0 && inPair < (plain[n]?.length ?? 0) && inNext < 0;
      if (mark) place = ` (${placeOf(mark)})`;
      else if (inLine >= 0 || (isInPair && joins(line))) {
        const found = inLine >= 0 ? excerpt(line, inLine) : excerpt(pairs[n] ?? '', inPair);
        const next = inLine >= 0 && inNext < 0 ? words[n + 1] : '';
        const around: LineMatch['around'] = [aside(number - 1, previous), aside(number + 1, next)];
        yield { line: `${number}${place}: ${found}`, around };
      }
      previous = inLine < 0 ? line : '';
    }
  }
}

function gapIn(lines: string[]): string | undefined {
  const isWaiting = lines.some((line) => slotIn(line) !== undefined);
  return isWaiting ? NOT_YET_READ : ocrGapIn(lines.join('\n'))?.problem;
}

/** Each batch ends with the first line of the next, and the last with an empty one. */
async function* overlapping(batches: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  let carried: string[] = [];
  for await (const batch of batches) {
    const lines = [...carried, ...batch];
    carried = lines.slice(-1);
    yield lines;
  }
  yield [...carried, ''];
}

function withoutMarkup(line: string): string {
  return line
    .replace(/\\(?=[\p{P}\p{S}])|\*+/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function excerpt(line: string, column: number): string {
  const start = line.length > EXCERPT_CHARS ? Math.max(0, column - EXCERPT_CHARS / 3) : 0;
  const end = start + EXCERPT_CHARS;
  return `${start > 0 ? '…' : ''}${line.slice(start, end).trimEnd()}${end < line.length ? '…' : ''}`;
}
