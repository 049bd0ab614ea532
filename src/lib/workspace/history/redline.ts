import { diffArrays } from 'diff';
import type { DiffHunk } from '#protocol/history';

export interface Span {
  text: string;
  tag?: 'del' | 'ins';
}

/** A number is one word with its separators, and in scripts without spaces each character is. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\d+(?:[.,]\d{3}(?!\d))*(?:\.\d+)?|[\p{L}\p{M}]+(?:['’]\p{L}+)?|\s+|./gu;
const TIMEOUT_MS = 100;
/** More lines than this are compared in pairs, as when a column of an export has changed. */
const MOST_TOGETHER = 30;

/** Both texts in one, with each stretch of changed words once as it was and once as it is. */
export function redline(before: string, after: string, isProse = false): Span[] {
  const [old, now] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  const keysOf = (tokens: string[]): string[] =>
    isProse ? tokens.map((one) => one.trim() || ' ') : tokens;
  const changes = diffArrays(keysOf(old), keysOf(now), { timeout: TIMEOUT_MS }) ?? [];
  const spans: Span[] = [];
  let [a, b, gapA, gapB] = [0, 0, 0, 0];
  const closeGap = (endA?: number, endB?: number): void => {
    spans.push({ text: old.slice(gapA, endA).join(''), tag: 'del' });
    spans.push({ text: now.slice(gapB, endB).join(''), tag: 'ins' });
  };
  for (const [nth, { added, removed, count, value }] of changes.entries()) {
    if (!added) a += count;
    if (!removed) b += count;
    // A lone space between two changes would cut a new phrase into confetti.
    const isBetween = nth > 0 && nth < changes.length - 1 && value.join('') === ' ';
    if (added || removed || isBetween) continue;
    closeGap(a - count, b - count);
    spans.push({ text: now.slice(b - count, b).join('') });
    [gapA, gapB] = [a, b];
  }
  closeGap();
  return spans.filter(({ text }) => text);
}

/** Lines that stayed, or went and came together. `@` starts a heading. */
export function blocksOf(hunks: DiffHunk[]): string[][] {
  return hunks.flatMap(({ newStart, lines }) => {
    const signs = lines.map((line) => line.charAt(0)).join('');
    const blocks = [...signs.matchAll(/(-+)(\++)|./g)].flatMap(
      ({ index, 0: all, 1: went = '' }) => {
        const block = lines.slice(index, index + all.length);
        if (block.length <= MOST_TOGETHER) return [block];
        const [old, now] = [block.slice(0, went.length), block.slice(went.length)];
        return (old.length > now.length ? old : now).map((_, nth) =>
          [old[nth] ?? [], now[nth] ?? []].flat(),
        );
      },
    );
    return newStart > 1 ? [[`@Line ${newStart}`], ...blocks] : blocks;
  });
}

/** A block's lines, each with its sign. Words are marked only where some stayed. */
export function linesOf(block: string[]): { sign: string; spans: Span[] }[] {
  const textOf = (sign: string): string =>
    block.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join('\n');
  const spans = block.length > 1 ? redline(textOf('-'), textOf('+')) : [];
  if (!spans.some(({ tag, text }) => !tag && text.trim())) {
    return block.map((line) => ({ sign: line.charAt(0), spans: [{ text: line.slice(1) }] }));
  }
  return (['-', '+'] as const).flatMap((sign) => {
    const lines: Span[][] = [[]];
    for (const { text, tag } of spans.filter(({ tag }) => tag !== (sign === '-' ? 'ins' : 'del'))) {
      text
        .split('\n')
        .forEach((text, nth) =>
          nth > 0 ? lines.push([{ text, tag }]) : lines.at(-1)!.push({ text, tag }),
        );
    }
    return lines.map((spans) => ({ sign, spans }));
  });
}
