// The lines that SearchFiles reports, numbered as ReadFile numbers them.
import { parseMark, placeOf } from '#protocol/document-marks';
import { MiB } from '#protocol/limits';
import { linesOf } from '../../documents/line-window';
import { slotIn, withoutOcrNotes } from '../../documents/scanned-pages';
import type { SearchPattern } from './search-pattern';

const EXCERPT_CHARS = 240;
const LONGEST_LINE = 4 * MiB;

export async function* matchesInText(
  text: AsyncIterable<string>,
  pattern: SearchPattern,
): AsyncGenerator<string> {
  let before = 0;
  for await (const lines of linesOf(text, LONGEST_LINE)) {
    const columns = pattern.inLines(lines);
    for (const [index, line] of lines.entries()) {
      const column = columns[index] ?? -1;
      if (column >= 0) yield `${before + index + 1}: ${excerpt(line, column)}`;
    }
    before += lines.length;
  }
}

/** Also finds a phrase that a line end or Markdown's emphasis interrupts, and names its page. */
export async function* matchesInDocument(
  markdown: AsyncIterable<string>,
  pattern: SearchPattern,
  onLine?: (line: string) => void,
): AsyncGenerator<string> {
  let [number, place] = [0, ''];
  for await (const lines of overlapping(linesOf(markdown, LONGEST_LINE))) {
    const words = lines.map((line) => (slotIn(line) === undefined ? withoutOcrNotes(line) : ''));
    const plain = words.map(withoutMarkup);
    const pairs = plain.map((line, index) => `${line} ${plain[index + 1] ?? ''}`);
    const [inLines, inPairs] = [pattern.inLines(words), pattern.inLines(pairs)];
    for (const [index, line] of lines.slice(0, -1).entries()) {
      number++;
      onLine?.(line);
      const mark = parseMark(line);
      const [inLine = -1, inPair = -1] = [inLines[index], inPairs[index]];
      if (mark) place = ` (${placeOf(mark)})`;
      else if (inLine >= 0) yield `${number}${place}: ${excerpt(words[index] ?? '', inLine)}`;
      else if (inPair >= 0 && inPair < (plain[index]?.length ?? 0)) {
        yield `${number}${place}: ${excerpt(pairs[index] ?? '', inPair)}`;
      }
    }
  }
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
