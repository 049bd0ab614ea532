import { escapeMarks } from '#protocol/document-marks';
import { blocksOf } from './columns';
import { heightOf, median, rowsOf, textOf, type Box, type Row, type Word } from './rows';
import { tableAt, type Draft } from './tables';

/** As shares of the usual height of the text. */
const HEADING_HEIGHT = 1.35;
const PARAGRAPH_GAP = 0.8;

/** `rules` are the page's upright lines, which part cells however close they stand. */
export function layOut(words: Word[], rules: Box[] = []): Draft {
  if (words.length === 0) return [];
  const rows = rowsOf(words.filter(isNoLeader), rules);
  const height = median(rows.map(heightOf));
  return joined(
    blocksOf(rows).map((block) => blockOf(block, height)),
    '\n\n',
  );
}

/** Without the empty ones. */
export function joined(drafts: Draft[], separator: string): Draft {
  const filled = drafts.filter((draft) => draft.length > 0);
  return filled.flatMap((draft, at) => (at > 0 ? [separator, ...draft] : draft));
}

function blockOf(rows: Row[], height: number): Draft {
  const gapAbove = (at: number): number => rows[at]!.top - rows[at - 1]!.bottom;
  const usualGap = Math.min(height, median(rows.slice(1).map((_, at) => gapAbove(at + 1))));
  const draft: Draft = [];
  let followsTable = false;
  for (let at = 0; at < rows.length;) {
    const table = tableAt(rows, at);
    const isTable = table.length > 0;
    if (at > 0) {
      const isApart = gapAbove(at) > Math.max(0, usualGap) + (PARAGRAPH_GAP * height) / 2;
      draft.push(isTable || followsTable || isApart ? '\n\n' : '\n');
    }
    draft.push(isTable ? table : escapeMarks(lineOf(rows[at]!, height)));
    at += table.length || 1;
    followsTable = isTable;
  }
  return draft;
}

/** The dots that lead from a title to its page number. */
function isNoLeader({ text }: Word, index: number, words: Word[]): boolean {
  return text !== '.' || (words[index - 1]?.text !== '.' && words[index + 1]?.text !== '.');
}

function lineOf({ cells }: Row, height: number): string {
  const text = cells.map(textOf).join('   ');
  const isLarge = (word: Word): boolean => heightOf(word) > HEADING_HEIGHT * height;
  return cells.length === 1 && cells[0]!.words.every(isLarge) ? `## ${text}` : text;
}
