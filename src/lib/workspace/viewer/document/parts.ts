import { parseMark, type Mark } from '#protocol/document-marks';
import type { Place } from '#protocol/place';

/** A stretch of a document's Markdown that can be shown by itself. */
export interface Part {
  /** From 1. */
  line: number;
  text: string;
  mark?: Mark;
  /** A comment, a note, a header or the like. */
  isAside: boolean;
}

export const PICTURE_PATH = 'picture-';
const MOST_TABLE_ROWS = 100;
const PICTURE = /\[Picture (\d+)(?:: ((?:\\.|[^\]\\\n])*))?\]/g;

/** Cuts at blank lines, and within long tables, so that a book lays out only what is in sight. */
export function partsOf(markdown: string): Part[] {
  const blocks: { line: number; lines: string[] }[] = [];
  let isInCode = false;
  let isAfterBreak = true;
  for (const [index, text] of markdown.split('\n').entries()) {
    const lines = blocks.at(-1)?.lines ?? [];
    const startsBlock = !isInCode && isAfterBreak && /^\S/.test(text);
    const isLongTable = lines.length > MOST_TABLE_ROWS && lines[1]?.startsWith('|-');
    if (startsBlock || blocks.length === 0) blocks.push({ line: index + 1, lines: [text] });
    else if (!isLongTable || !text) lines.push(text);
    else blocks.push({ line: index + 1, lines: [...lines.slice(0, 2), text] });
    if (text.startsWith('```')) isInCode = !isInCode;
    isAfterBreak = text === '' || !!parseMark(text);
  }
  return blocks.map(({ line, lines }) => {
    const source = lines.join('\n').trim();
    const text = source
      .replace(PICTURE, (_, number, alt = `Picture ${number}`) => {
        return `![${alt}](/${PICTURE_PATH}${number})`;
      })
      .replace(/\[\^(\w+)\]/g, '<sup>$1</sup>');
    return { line, text, mark: parseMark(source), isAside: /^\[[^]*\]$/.test(text) };
  });
}

export function indexOfPlace(parts: Part[], { page, line, anchor }: Place): number {
  if (line) return parts.findLastIndex((part) => part.line <= line);
  if (page) return parts.findIndex(({ mark }) => mark && 'number' in mark && mark.number === page);
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return parts.findIndex(
    ({ text }) => anchor && text[0] === '#' && letters(text) === letters(anchor),
  );
}
