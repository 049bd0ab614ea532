// The measure of the ICDAR 2013 table competition (Göbel, Hassan, Oro and Orsi), for Markdown.
import { DOMParser } from 'linkedom';

/** A cell that spans several places is the same object in each. */
type Grid = ({ text: string } | undefined)[][];

const plain = (text: string) =>
  text
    .replaceAll('<br>', '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** Each filled cell with the next filled one to its right, and with the next below it. */
function pairsOf(grid: Grid) {
  const rows = Array.from(grid, (row) => row ?? []);
  const width = Math.max(...rows.map(({ length }) => length));
  const columns = Array.from({ length: width }, (_, at) => rows.map((row) => row[at]));
  return Object.entries({ across: rows, down: columns }).flatMap(([way, lines]) => {
    const seen = new Map<object, Set<object>>();
    return lines.flatMap((line) => {
      const filled = [...new Set(line)].filter((cell) => cell !== undefined && cell.text !== '');
      return filled.slice(1).flatMap((cell, at) => {
        const before = filled[at]!;
        if (seen.get(before)?.has(cell!)) return [];
        seen.set(before, (seen.get(before) ?? new Set()).add(cell!));
        return `${before.text} ${way} ${cell!.text}`;
      });
    });
  });
}

export function pairsInMarkdown(markdown: string) {
  return (markdown.match(/(^\|.*\n?)+/gm) ?? []).flatMap((table) => {
    const lines = table.trim().split('\n');
    const rows = lines.filter((line) => !/^(\| *:?-{3,}:? *)+\|$/.test(line));
    return pairsOf(
      rows.map((row) => row.split(/(?<!\\)\|/).map((text) => ({ text: plain(text) }))),
    );
  });
}

/** From one of the competition's `-str.xml` files. */
export function pairsInTruth(xml: string) {
  const truth = new DOMParser().parseFromString(xml, 'text/xml') as unknown as Document;
  return [...truth.querySelectorAll('region')].flatMap((region) => {
    const grid: Grid = [];
    for (const element of region.querySelectorAll('cell')) {
      const cell = { text: plain(element.querySelector('content')?.textContent ?? '') };
      // A few tables count from -1.
      const place = (end: string, axis: string) =>
        1 + Number(element.getAttribute(`${end}-${axis}`) ?? element.getAttribute(`start-${axis}`));
      for (let row = place('start', 'row'); row <= place('end', 'row'); row++) {
        for (let at = place('start', 'col'); at <= place('end', 'col'); at++) {
          (grid[row] ??= [])[at] = cell;
        }
      }
    }
    return pairsOf(grid);
  });
}

export function scoreOf(found: string[], truth: string[]) {
  const left = new Map<string, number>();
  for (const pair of truth) left.set(pair, (left.get(pair) ?? 0) + 1);
  const right = found.filter((pair) => left.get(pair) && left.set(pair, left.get(pair)! - 1));
  return { precision: right.length / (found.length || 1), recall: right.length / truth.length };
}

/** Precision and recall are averaged over the documents first. */
export function overall(scores: ReturnType<typeof scoreOf>[]) {
  const precision = scores.reduce((sum, score) => sum + score.precision, 0) / scores.length;
  const recall = scores.reduce((sum, score) => sum + score.recall, 0) / scores.length;
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall) };
}
