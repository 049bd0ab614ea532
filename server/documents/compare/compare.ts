// The job of a reader process that compares two texts, or the Markdown of two documents.
import { parseMark } from '#protocol/document-marks';
import type { FileDiff } from '#protocol/history';
import type { Comparison } from '../jobs';
import { compareLines } from './lines';
import { compareProse, compareSlides } from './passages';
import { compareWorkbooks } from './workbooks';

/** Of the changes. More would not be read, and would stall a phone. */
const MOST_CHARS = 2e6;
const MOST_LISTED = 5000;

export function compare(bytes: Buffer, { as, oldBytes, looks }: Comparison): FileDiff {
  const [before, after] = [bytes.subarray(0, oldBytes), bytes.subarray(oldBytes)];
  if (as === 'text') return compareLines(before, after, MOST_CHARS);
  const [old, now] = [before.toString(), after.toString()];
  const kind = parseMark(/.*/.exec(now || old)![0])?.kind;
  const { cells, passages } =
    kind === 'sheet'
      ? compareWorkbooks(old, now, MOST_LISTED)
      : {
          cells: [],
          passages: kind === 'slide' ? compareSlides(old, now, looks) : compareProse(old, now),
        };
  let room = MOST_CHARS;
  const fits = ({ before = '', after = '' }, nth: number): boolean =>
    (room -= before.length + after.length) >= 0 && nth < MOST_LISTED;
  const listed = { cells: cells.filter(fits), passages: passages.filter(fits) };
  const truncated = listed.cells.length < cells.length || listed.passages.length < passages.length;
  return { kind: 'document', ...listed, ...(truncated && { truncated }) };
}
