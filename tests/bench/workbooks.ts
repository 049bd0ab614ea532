// Holds the calculation and EditCells to a folder of workbooks that have stored results.
// Usage: npx tsx tests/bench/workbooks.ts FOLDER [--list]
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Archive } from '../../server/documents/office/archive';
import type { Book } from '../../server/documents/office/calc/book';
import type { Cell } from '../../server/documents/office/calc/cells';
import { openBook, recheck } from '../../server/documents/office/calc/calculate';
import { nameOf } from '../../server/documents/office/calc/calculator';
import { editCells } from '../../server/documents/office/calc/edit-cells';
import { addressOf } from '../../server/documents/office/sheets/sheet';

const [folder = '', flag] = process.argv.slice(2);
const list = (line: string) => flag === '--list' && console.log(line);
const addressIn = (cell: Cell) => nameOf(cell, addressOf(cell));
const CELL = /<(?:\w+:)?c\b[^>]*?(?:\/>|>[^]*?<\/(?:\w+:)?c>)/g;
const RESULT = / (t|vm)="\w+"|(?<=>)\s+(?=<)|<(\w+:)?v\b[^>]*?(\/>|>[^<]*<\/(\w+:)?v>)/g;

/** Adds 1 to the first number, and names what else is no longer as it was. */
async function strayChanges(bytes: Buffer, book: Book): Promise<string[] | undefined> {
  const isMerged = (cell: Cell) => cell.sheet.merged.some((area) => area.holds(cell));
  const isInput = (cell: Cell) => !cell.formula && !cell.anchor && !isMerged(cell);
  const target = book.cells().find((cell) => typeof cell.value === 'number' && isInput(cell));
  if (!target) return undefined;
  const value = Number(target.value) + 1;
  const edited = (await editCells(bytes, [{ cell: addressIn(target), value }])).bytes!;
  const [before, after] = [await Archive.open(bytes), (await openBook(edited))!];
  const sheet = after.sheets.get(target.sheet.name.toUpperCase())!;
  const stray = sheet.at(target.row, target.column)?.value === value ? [] : ['the cell is not set'];
  const names = [before, after.archive].flatMap(({ entries }) => entries.map((e) => e.fileName));
  for (const part of new Set(names)) {
    const owner = [...book.sheets.values()].find((each) => each.part === part);
    // Only the cell, the results of formulas and the charts' copies of them may differ.
    const rest = (archive: Archive) =>
      (archive.has(part) ? archive.read(part).toString('latin1') : '')
        .replace(/<(\w+:)?(num|str|multiLvlStr)Cache>[^]*?<\/(\w+:)?\2Cache>/g, '')
        .replace(owner ? CELL : /(?!)/, (xml) => {
          const { row, column } = owner!.areaOf(/ r="(\w+)"/.exec(xml)?.[1]);
          const cell = owner!.at(row, column);
          return cell === target || cell?.formula || cell?.anchor ? xml.replace(RESULT, '') : xml;
        });
    if (rest(before) !== rest(after.archive)) stray.push(part);
  }
  return stray;
}

const seen = new Set<string>();
const count = { workbooks: 0, same: 0, wrong: 0, formulas: 0, differing: 0, unknown: 0 };
const edits = { made: 0, clean: 0 };
for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
  if (!/\.xls[xm]$/i.test(name)) continue;
  const bytes = readFileSync(join(folder, name));
  const hash = createHash('sha256').update(bytes).digest('hex');
  if (seen.has(hash)) continue;
  seen.add(hash);
  const book = await openBook(bytes).catch(() => undefined);
  if (!book) {
    list(`${name}: does not open`);
    continue;
  }
  const stray = await strayChanges(bytes, book).catch((error: Error) => [error.message]);
  if (stray) edits.made++;
  if (stray?.length === 0) edits.clean++;
  else if (stray) list(`${name}: the edit changed ${stray.join(', ')}`);

  const own = book.cells().filter(({ formula }) => formula);
  if (own.length === 0 || own.some(({ stored }) => stored === undefined)) continue;
  const { differing, unchecked } = recheck(book);
  count.workbooks++;
  count.formulas += own.length;
  count.differing += differing.length;
  count.unknown += unchecked.length;
  if (differing.length > 0) count.wrong++;
  else if (unchecked.length === 0) count.same++;
  const shown = new Set<unknown>();
  for (const cell of [...differing, ...unchecked]) {
    const kind = cell.formula!.key.replace(/[^A-Z(]+/g, '');
    if (shown.size >= 6 || shown.has(kind)) continue;
    shown.add(kind);
    list(`${name} ${addressIn(cell)} =${cell.formula!.text}: ${cell.value}, not ${cell.stored}`);
  }
}

const share = (part: number, all: number) =>
  `${part} of ${all} (${((100 * part) / all).toFixed(1)}%)`;
const { workbooks, same, wrong, formulas, differing, unknown } = count;
console.log(`Workbooks with every result as stored: ${share(same, workbooks)}`);
console.log(
  `With a result that differs: ${wrong}. Only with some marked: ${workbooks - same - wrong}`,
);
console.log(`Formulas: ${formulas}, of which ${differing} differ and ${unknown} are marked`);
console.log(`Edits of one cell that changed nothing else: ${share(edits.clean, edits.made)}`);
