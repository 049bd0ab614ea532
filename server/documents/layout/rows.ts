// A page is only words at positions. These are the steps from there to lines and their cells.

/** Measured from the top left, in any one unit. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Word extends Box {
  text: string;
  /** Its place in the order that the page was drawn in. */
  order: number;
  /** The writer typed a space before it, in a script that needs none. */
  followsSpace?: boolean;
}

/** Words of one row with no more than a space between them. */
export interface Cell extends Box {
  words: Word[];
}

export interface Row extends Box {
  cells: Cell[];
}

/** Gaps, as shares of the text's height. */
const CELL_GAP = 0.9;
const WIDEST_SPACE = 0.5;
const WIDEST_JUSTIFIED_SPACE = 2.5;
const NO_SPACE = 0.12;
const LIST_MARKER = /^([^\p{L}\p{N}\p{Sc}]|\(?(\d{1,3}(\.\d+)*[.)]|[a-z][.)]|[ivx]+[.)]))$/u;
export const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\u3001-\u303fー]/u;

export const heightOf = (box: Box): number => box.bottom - box.top;
export const widthOf = (box: Box): number => box.right - box.left;
export const overlaps = (a: Box, b: Box): boolean => a.left < b.right && b.left < a.right;

export function median(numbers: number[]): number {
  return Float64Array.from(numbers).sort()[numbers.length >> 1] ?? 0;
}

export function grow(box: Box, by: Box): void {
  box.left = Math.min(box.left, by.left);
  box.top = Math.min(box.top, by.top);
  box.right = Math.max(box.right, by.right);
  box.bottom = Math.max(box.bottom, by.bottom);
}

export function boxAround(boxes: Box[]): Box {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) grow(all, box);
  return all;
}

export function cellOf(words: Word[]): Cell {
  const { left, top, right, bottom } = boxAround(words);
  return { left, top, right, bottom, words };
}

export function rowOf(cells: Cell[]): Row {
  const { left, top, right, bottom } = boxAround(cells);
  return { left, top, right, bottom, cells };
}

/** From the top down. A word joins a row if their middles are close, so a large one bridges none. */
export function rowsOf(words: Word[], rules: Box[]): Row[] {
  const middle = (box: Box): number => (box.top + box.bottom) / 2;
  const lines: Word[][] = [];
  for (const word of words.toSorted((a, b) => middle(a) - middle(b))) {
    const line = lines.at(-1);
    const first = line?.[0];
    const reach = first ? Math.min(heightOf(first), heightOf(word)) / 2 : 0;
    if (first && middle(word) - middle(first) <= reach) line.push(word);
    else lines.push([word]);
  }
  return lines.map((line) => {
    const y = middle(line[0]!);
    const crossing = rules.filter(({ top, bottom }) => top < y && y < bottom);
    line.sort((a, b) => a.left - b.left);
    return rowOf(cellsOf(line, crossing));
  });
}

function cellsOf(line: Word[], rules: Box[]): Cell[] {
  const groups: Word[][] = [];
  let end = -Infinity;
  for (const [index, word] of line.entries()) {
    const gap = (word.left - end) / heightOf(word);
    const isDrawnNext = index > 0 && Math.abs(word.order - line[index - 1]!.order) <= 1;
    const isWide = isDrawnNext
      ? gap > CELL_GAP && !(gap < WIDEST_JUSTIFIED_SPACE && isJustified(line, index))
      : gap > WIDEST_SPACE;
    const isRuled = rules.some(({ left }) => left > end - 2 && left < word.left + 2);
    if (isWide || isRuled) groups.push([word]);
    else groups.at(-1)?.push(word);
    end = Math.max(end, word.right);
  }
  const [first, second] = groups;
  const isListItem = groups.length === 2 && first?.length === 1 && LIST_MARKER.test(first[0]!.text);
  const isNear = isListItem && second![0]!.left - first[0]!.right < 3 * heightOf(first[0]!);
  return (isNear && rules.length === 0 ? [line] : groups).map(cellOf);
}

/** Justified text stretches the spaces of a line alike, which a table's words seldom are. */
function isJustified(line: Word[], index: number): boolean {
  const gapBefore = (at: number): number => (line[at]?.left ?? NaN) - (line[at - 1]?.right ?? NaN);
  const isAlike = (at: number): boolean => Math.abs(gapBefore(at) / gapBefore(index) - 1) < 0.02;
  const [before, after] = [line[index - 1]!.text, line[index]!.text];
  const endsSentence = /\p{L}[.?!]$/u.test(before) && gapBefore(index) < 1.3 * heightOf(line[0]!);
  const hasLetters = /\p{Ll}/u.test(before + after);
  return endsSentence || (hasLetters && (isAlike(index - 1) || isAlike(index + 1)));
}

export function textOf({ words }: Cell): string {
  let text = '';
  let before: Word | undefined;
  for (const word of words) {
    text += before && !areJoined(before, word) ? ` ${word.text}` : word.text;
    before = word;
  }
  if (!RIGHT_TO_LEFT.test(text)) return text;
  const letters = text.match(/\p{L}/gu) ?? [];
  if (letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length * 2 < letters.length) {
    return text;
  }
  return words
    .toReversed()
    .map((word) => word.text)
    .join(' ');
}

function areJoined(before: Word, word: Word): boolean {
  const gap = (word.left - before.right) / heightOf(word);
  if (gap < NO_SPACE && gap > -NO_SPACE && word.order !== before.order + 1) return true;
  const mayBeUnspaced = gap < WIDEST_SPACE && word.text >= '\u0e00' && !word.followsSpace;
  return mayBeUnspaced && UNSPACED.test(word.text[0]!) && UNSPACED.test(before.text.at(-1)!);
}
