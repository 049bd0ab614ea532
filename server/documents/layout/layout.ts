import { escapeMarks } from '#protocol/document-marks';
import { blocksOf } from './columns';
import { isRightToLeft } from './direction';
import { endOfTable, headsTable, tableOf, type Drawn } from './open-tables';
import {
  boxAround,
  centreOf,
  heightOf,
  isLevel,
  LIST_MARKER,
  median,
  middleOf,
  rowOf,
  rowsOf,
  textOf,
  type Box,
  type Row,
  type Word,
} from './rows';
import { ruledTables, wholeRules } from './ruled-tables';
import type { Draft } from './tables';

/** As shares of the usual height of the text. */
const HEADING_HEIGHT = 1.35;
const PARAGRAPH_GAP = 0.8;
/** So many centred lines over a table are no part of its heading. */
const LETTERHEAD_LINES = 3;
const TYPED_RULE = /^[-=─]{5,}$/;

/** `pieces` are the page's straight lines, and `drawings` the curves and bars of its charts. */
export function layOut(all: Word[], pieces: Box[] = [], drawings: Box[] = []): Draft {
  if (all.length === 0) return [];
  const words = all.filter((word, at) => !TYPED_RULE.test(word.text) && !isLeader(all, at));
  const typed =
    words.length === all.length
      ? []
      : all
          .filter(({ text }) => TYPED_RULE.test(text))
          .map((word) => ({ ...word, top: middleOf(word), bottom: middleOf(word) }));
  const height = median(words.map(heightOf));
  const rules = wholeRules([...pieces, ...typed], height);
  const tables = ruledTables(words, rules, height);
  const taken = new Set(tables.flatMap((table) => table.words));
  const walls = rules.filter((rule) => !isLevel(rule));
  const rows = rowsOf(taken.size > 0 ? words.filter((word) => !taken.has(word)) : words, walls);
  for (const table of tables) {
    rows.splice(rows.findLastIndex(({ top }) => top < table.top) + 1, 0, rowOf([table]));
  }
  const drawn = { floors: rules.filter(isLevel), drawings };
  return joined(
    blocksOf(rows, height).map((block) => blockOf(block, height, drawn)),
    '\n\n',
  );
}

/** Without the empty ones. */
export function joined(drafts: Draft[], separator: string): Draft {
  const filled = drafts.filter((draft) => draft.length > 0);
  return filled.flatMap((draft, at) => (at > 0 ? [separator, ...draft] : draft));
}

function blockOf(rows: Row[], height: number, drawn: Drawn): Draft {
  const parts = withTables(rows, drawn);
  const gapAbove = (at: number): number => parts[at]!.top - parts[at - 1]!.bottom;
  const usualGap = Math.min(height, median(parts.slice(1).map((_, at) => gapAbove(at + 1))));
  return parts.flatMap((row, at) => {
    const { table } = row.cells[0]!;
    const size = headingSizeOf(row, height);
    const line = table ? '' : escapeMarks(lineOf(row));
    const part = table ?? (size ? `## ${line}` : line);
    if (at === 0) return [part];
    const isWrapped = Math.abs(headingSizeOf(parts[at - 1]!, height) - size) < size / 10;
    if (isWrapped && gapAbove(at) < size / 2) return [' ', line];
    const isApart = gapAbove(at) > Math.max(0, usualGap) + (PARAGRAPH_GAP * height) / 2;
    return [table || parts[at - 1]!.cells[0]!.table || isApart ? '\n\n' : '\n', part];
  });
}

/** With one row in place of all those of each table. */
function withTables(rows: Row[], drawn: Drawn): Row[] {
  const parts: Row[] = [];
  for (let at = 0; at < rows.length;) {
    const run = rows.slice(at, Math.max(at + 1, endOfTable(rows, at)));
    at += run.length;
    const isCentred = (row: Row): boolean =>
      row.cells.length === 1 &&
      Math.abs(centreOf(row) - centreOf(boxAround(run))) < 2 * heightOf(row);
    const mayGrow =
      run.length > 1 && parts.slice(-LETTERHEAD_LINES).filter(isCentred).length < LETTERHEAD_LINES;
    while (mayGrow && parts.length > 0 && headsTable(parts.at(-1)!, run[0]!, run))
      run.unshift(parts.pop()!);
    const table = run.length > 1 && tableOf(run, drawn);
    parts.push(...(table ? [rowOf([{ ...boxAround(run), words: [], table }])] : run));
  }
  return parts;
}

/** The dots that lead from a title to its page number. */
function isLeader(words: Word[], at: number): boolean {
  return words[at]!.text === '.' && (words[at - 1]?.text === '.' || words[at + 1]?.text === '.');
}

function lineOf({ cells }: Row): string {
  const texts = cells.map(textOf);
  if (texts.length > 1 && isRightToLeft(texts.join())) texts.reverse();
  return texts.join(texts.length === 2 && LIST_MARKER.test(texts[0]!) ? ' ' : '   ');
}

/** Zero if the line is no heading. */
function headingSizeOf({ cells: [cell, other] }: Row, height: number): number {
  const size = other || cell!.table ? 0 : Math.min(...cell!.words.map(heightOf));
  return size > HEADING_HEIGHT * height ? size : 0;
}
