// Which formulas a change reaches. Only those are calculated, so the rest keep what Excel stored.
import type { Book } from './book';
import { areaOf, membersOf, type Area, type Cell, type Worksheet } from './cells';
import { nodesIn, treeOf, type Formula, type Node } from './formula';
import { A1, areasOf, meaningOf, tableAreaOf, type Place } from './references';
import { caught, CellError, isSame } from './values';

/** What they give depends on more than the cells that they name. */
const RESTLESS = /^(OFFSET|INDIRECT|:|SUBTOTAL|AGGREGATE|TODAY|NOW|TABLE|SHEETS?)$/;
/** A range with no more rows than this is listed under each of them, and else under its columns. */
const FEW_ROWS = 32;

interface Inputs {
  areas: Area[];
  /** The formulas of the names that it uses. */
  names: Node[];
  isRestless: boolean;
}

interface Watch {
  area: Area;
  readers: Cell[];
}

const nodesByFormula = new WeakMap<Formula, Node[]>();

export function inputsOf(book: Book, cell: Cell): Inputs {
  const formula = cell.formula!;
  const inputs: Inputs = { areas: [], names: [], isRestless: false };
  const visit = (node: Node, place: Place): void => {
    if (node.kind === 'range' || node.kind === 'table') {
      const areas = caught(() =>
        node.kind === 'range' ? areasOf(node, place) : [tableAreaOf(node, place)],
      );
      if (!(areas instanceof CellError)) inputs.areas.push(...areas);
    } else if (node.kind === 'name' || node.kind === 'call') {
      inputs.isRestless ||= node.kind === 'call' && (RESTLESS.test(node.name) || isStretched(node));
      const meaning = meaningOf(node.name, 'sheet' in node ? node.sheet : undefined, place);
      if (!meaning || inputs.names.includes(meaning)) return;
      inputs.names.push(meaning);
      for (const inner of nodesIn(meaning)) visit(inner, { ...place, origin: A1 });
    } else if (node.kind === 'unknown' && !node.isExternal) inputs.isRestless = true;
  };
  if (!nodesByFormula.has(formula)) nodesByFormula.set(formula, nodesIn(treeOf(formula)));
  for (const node of nodesByFormula.get(formula)!) visit(node, { book, cell, origin: formula });
  return inputs;
}

/** SUMIF totals as many cells as it tests, however few it is given. */
function isStretched({
  name,
  args: [tested, , totalled],
}: Extract<Node, { kind: 'call' }>): boolean {
  if (!/^(SUM|AVERAGE)IF$/.test(name) || totalled?.kind !== 'range') return false;
  const sizeOf = (node?: Node): string | undefined => {
    const { top, left, bottom, right } = node?.kind === 'range' ? node.range : totalled.range;
    return `${bottom! - top!} ${right! - left!}`;
  };
  return sizeOf(tested) !== sizeOf(totalled);
}

/** Marks as due every formula that `changed` cells reach, at any remove. */
export function markDependents(
  book: Book,
  formulas: Cell[],
  changed: Cell[],
  { onlyNamed = false } = {},
): void {
  const waiting = formulas.filter((cell) => !cell.state);
  if (waiting.length === 0 || changed.length === 0) return;
  const queue = [...changed];
  const mark = (cell: Cell): void => {
    if (cell.state) return;
    cell.state = 'due';
    queue.push(cell);
    if (cell.array) for (const member of membersOf(cell)) queue.push(member);
  };
  const lists = new Map<Worksheet, { rows: Watch[][]; columns: Watch[][] }>();
  for (const sheet of book.sheets.values()) lists.set(sheet, { rows: [], columns: [] });
  const tall = new Map<string, Watch>();
  for (const cell of waiting) {
    const { areas, isRestless } = inputsOf(book, cell);
    if (isRestless && !onlyNamed) mark(cell);
    for (const area of areas) {
      const isTall = area.height > FEW_ROWS;
      if (isTall && tall.get(String(area))?.readers.push(cell)) continue;
      const watch = { area, readers: [cell] };
      if (isTall) tall.set(String(area), watch);
      const lines = lists.get(area.sheet)![isTall ? 'columns' : 'rows'];
      const [first, count] = isTall ? [area.column, area.width] : [area.row, area.height];
      for (let line = first; line < first + count; line++) (lines[line] ??= []).push(watch);
    }
  }
  for (const cell of queue) {
    const notify = (lines: Watch[][], line: number): void => {
      if (!lines[line]?.length) return;
      lines[line] = lines[line].filter(({ area, readers }) => {
        if (area.holds(cell)) readers.splice(0).forEach(mark);
        return readers.length > 0;
      });
    };
    const { rows, columns } = lists.get(cell.sheet)!;
    notify(rows, cell.row);
    notify(columns, cell.column);
  }
}

/** Gives each formula that is as it was the result that it had. Lists the cells that differ. */
export function carryOver(book: Book, before: Book): Cell[] {
  const changed: Cell[] = [];
  const isMoved = layoutOf(book) !== layoutOf(before);
  for (const [name, sheet] of book.sheets) {
    const former = before.sheets.get(name);
    for (const { row, column } of former?.cells() ?? []) sheet.ensure(row, column);
    for (const cell of sheet.cells()) {
      const old = former?.at(cell.row, cell.column);
      if (!cell.formula) {
        if (!old?.formula && isSame(cell.value, old?.value ?? null)) continue;
        if (cell.anchor) cell.anchor.state = 'due';
      } else if (
        old?.formula?.key === cell.formula.key &&
        String(areaOf(old)) === String(areaOf(cell))
      ) {
        // openpyxl turns a formula that spills into one of a fixed size.
        if (cell.array && old.array?.spills && !cell.array.spills)
          cell.array.spills = cell.isEdited = true;
        cell.former = old.stored;
        const isKept = old.stored !== undefined && isSame(cell.stored ?? old.stored, old.stored);
        const isAlike = !cell.array === !old.array && book.is1904 === before.is1904;
        if (isKept && isAlike && !(isMoved && readsOf(book, cell) !== readsOf(before, old))) {
          cell.value = old.stored!;
          continue;
        }
      }
      if (cell.formula) cell.state = 'due';
      changed.push(cell);
    }
    if (former && [...former.hiddenRows].join() !== [...sheet.hiddenRows].join())
      changed.push(sheet.ensure(0, 0));
  }
  return changed;
}

function layoutOf({ sheets, names, tables }: Book): string {
  const meanings = [...names].map(([name, { text }]) => [name, text]);
  const shapes = [...tables.values()].map((table) => ({
    ...table,
    part: '',
    area: `${table.area}`,
  }));
  return JSON.stringify([[...sheets.keys()], meanings, shapes]);
}

function readsOf(book: Book, cell: Cell): string {
  const { areas, names, isRestless } = inputsOf(book, cell);
  return isRestless ? layoutOf(book) : areas.join() + JSON.stringify(names);
}
