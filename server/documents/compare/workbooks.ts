// The cells that differ between two workbooks. Rows and columns are followed to where they went.
import type { CellChange, PassageChange } from '#protocol/history';
import { HIDDEN, lettersOf, parseSheets, WHOLE_WORKBOOK } from '#protocol/sheet-rows';
import { filled, withReferences } from '../office/sheets/filled-formulas';
import { addressOf, columnOf, type Position } from '../office/sheets/sheet';
import { align, alignWithMoves, type Pair } from './align';
import { compareProse } from './passages';
import { isAsText, Table } from './sheet-table';

/** A sheet in both versions. An added or removed one is empty in the other. */
interface Sheets {
  old: Table;
  now: Table;
  rows: Pair[];
  columns: Pair[];
  /** The rows that have left their order, as by sorting, by where they are now. */
  moved: Set<number>;
}

type Change = Omit<CellChange, 'sheet'>;
/** Gives a formula or an address of the earlier version as Excel would have adjusted it. */
type Adjust = (text: string, sheet: string) => string;

/** A column is known by this many of its first cells, and a renamed sheet by as many rows. */
const SAMPLE = 50;
const NONE = new Table({});

/** Edits come first, then the results that followed, then moves. Of each, one more than `most` at most. */
export function compareWorkbooks(
  before: string,
  after: string,
  most: number,
): { cells: CellChange[]; passages: PassageChange[] } {
  const all = pairSheets(before, after).map(([old, now]) => alignSheet(old, now));
  const adjust = adjusterOf(all);
  const isSorted = all.some(({ moved }) => moved.size > 0);
  const [edits, results, moves]: [CellChange[], CellChange[], CellChange[]] = [[], [], []];
  for (const sheets of all) {
    for (const change of changesIn(sheets, adjust, isSorted)) {
      const list = change.change === 'result' ? results : change.change === 'moved' ? moves : edits;
      if (list.length <= most) list.push({ sheet: sheets.now.name || sheets.old.name, ...change });
      if (edits.length > most) break;
    }
  }
  const [oldRest = '', newRest = ''] = [before, after].map(
    (text) => text.split(`\n${WHOLE_WORKBOOK}\n`)[1],
  );
  const passages = [
    ...all.flatMap(({ old, now }) =>
      compareProse(old.rest, now.rest, `sheet ${now.name || old.name}`),
    ),
    ...compareProse(oldRest, newRest, 'the whole workbook'),
  ];
  return { cells: [...edits, ...results, ...moves], passages };
}

/** By name, or else by content. */
function pairSheets(before: string, after: string): [Table, Table][] {
  const tablesOf = (text: string): Table[] => parseSheets(text).map((sheet) => new Table(sheet));
  const [old, now] = [tablesOf(before), tablesOf(after)];
  const gone = new Set(old.filter(({ name }) => !now.some((table) => table.name === name)));
  const isAlike = ({ lines }: Table, other: Table): boolean => {
    const [some, others] = [lines, other.lines].map(
      (all) =>
        all
          .slice(0, SAMPLE)
          .join('')
          .match(/[^|]*[^|\s][^|]*/g) ?? [''],
    );
    const known = new Set(others);
    return some!.filter((text) => known.has(text)).length > 0.6 * some!.length;
  };
  const pairs = now.map((table): [Table, Table] => {
    const former =
      old.find(({ name }) => name === table.name) ?? [...gone].find((one) => isAlike(one, table));
    gone.delete(former!);
    return [former ?? NONE, table];
  });
  return [...[...gone].map((table): [Table, Table] => [table, NONE]), ...pairs];
}

function alignSheet(old: Table, now: Table): Sheets {
  const columnKeys = (table: Table): string[] => {
    const all = [...table.columns.keys()];
    const rows = table.lines.flatMap((line, row) => (line ? row : [])).slice(0, SAMPLE);
    const inputs = rows.map((row) => table.inputsOf(row, all));
    return all.map((column) => inputs.flatMap((texts) => texts[column] || []).join('\n'));
  };
  const columns = align(columnKeys(old), columnKeys(now), '\n').filter(
    ([a = -1, b = -1]) => old.columns[a] ?? now.columns[b],
  );
  const shared = columns.filter(isShared);
  const rowKeys = (table: Table, side: 0 | 1): string[] => {
    const own = shared.map((pair) => pair[side]);
    return table.lines.map((line, row) => line && table.inputsOf(row, own).join('\n').trimEnd());
  };
  const { pairs: rows, moved } = alignWithMoves(rowKeys(old, 0), rowKeys(now, 1), '\n');
  return { old, now, columns, rows, moved };
}

function adjusterOf(all: Sheets[]): Adjust {
  const isStill = (pairs: Pair[]): boolean =>
    pairs.every(([a, b]) => a === b || a === undefined || b === undefined);
  const moved = all.filter(
    ({ old, now, rows, columns }) =>
      old.name && now.name && !(old.name === now.name && isStill(rows) && isStill(columns)),
  );
  const byName = new Map(
    moved.map(({ old, now, rows, columns }) => [
      old.name,
      { name: now.name, row: moverOf(rows), column: moverOf(columns) },
    ]),
  );
  if (byName.size === 0) return (text) => text;
  return (text, own) =>
    withReferences(text, (reference, sheet) => {
      const to = byName.get(sheet ?? own);
      const moved = reference.replace(/[A-Z]+|\d+/g, (part, at: number) => {
        const isEnd = reference.lastIndexOf(':', at) > 0;
        if (!to) return part;
        return part < 'A'
          ? String(to.row(Number(part) - 1, isEnd) + 1)
          : lettersOf(to.column(columnOf(part), isEnd));
      });
      return [moved, sheet && (to?.name ?? sheet)];
    });
}

/** A range whose first or last row was removed closes in on those that are left. */
function moverOf(pairs: Pair[]): (index: number, isEnd: boolean) => number {
  const [places, removed] = [[] as number[], new Set<number>()];
  let [next, shift] = [0, 0];
  for (const [a, b] of pairs) {
    if (a !== undefined) places[a] = b ?? next;
    if (b === undefined) removed.add(a!);
    else [next, shift] = [b + 1, a === undefined ? shift : b - a];
  }
  return (index, isEnd) => (places[index] ?? index + shift) - Number(isEnd && removed.has(index));
}

function* changesIn(sheets: Sheets, adjust: Adjust, isSorted: boolean): Generator<Change> {
  const { old, now, rows, columns } = sheets;
  const [before, after] = [old.title, now.title];
  if (before !== after)
    yield { change: !before ? 'added' : after ? 'edited' : 'removed', before, after };
  const [sharedRows, sharedColumns] = [rows.filter(isShared), columns.filter(isShared)];
  const lastColumn = columns.findLastIndex(isShared);
  for (const [nth, [a, b]] of sharedRows[0] ? columns.entries() : []) {
    const [column, side] = b === undefined ? [a!, 0] : [b, 1];
    const cell = `${lettersOf(column)}:${lettersOf(column)}`;
    if (a === undefined || b === undefined) {
      const places = sharedRows.map((pair) => ({ row: pair[side]!, column }));
      yield* wholeLine(sheets, cell, places, { isAdded: !!side, isPastEnd: nth > lastColumn });
    } else yield* hiding(cell, old.columns[a]?.isHidden, now.columns[b]?.isHidden);
  }
  const lastRow = rows.findLastIndex(isShared);
  const isInPlace = sharedColumns.every(([a, b]) => old.columns[a]?.at === now.columns[b]?.at);
  for (const [nth, [a, b]] of rows.entries()) {
    const row = b ?? a!;
    const cell = `${row + 1}:${row + 1}`;
    if (a === undefined || b === undefined) {
      const isAdded = a === undefined;
      const places = (isAdded ? now : old).columns.flatMap((_, column) => ({ row, column }));
      yield* wholeLine(sheets, cell, places, { isAdded, isPastEnd: nth > lastRow });
      continue;
    }
    if (sheets.moved.has(b) && a !== b) {
      const texts = now.inputsOf(b, [...now.columns.keys()]).filter(Boolean);
      yield { cell, change: 'moved', from: a + 1, before: '', after: texts.join(' · ') };
    }
    const [oldBody, body] = [old.bodyOf(a), now.bodyOf(b)];
    if (oldBody && body) yield* hiding(cell, oldBody.startsWith(HIDDEN), body.startsWith(HIDDEN));
    for (const [from, column] of sharedColumns) {
      const [was, is] = [
        { row: a, column: from },
        { row, column },
      ];
      const [typed, formula] = [old.formulaAt(was), now.formulaAt(is)];
      const adjusted = adjust(typed, old.name);
      // Sorting copies a row's formulas to its new place, and adjusts no others.
      const oldFormula = isSorted && typed ? filled(typed, was, is) : adjusted;
      const isSameFormula = [adjusted, oldFormula].map(unquoted).includes(unquoted(formula));
      const isSameType = old.isText(was) === now.isText(is);
      if (isSameFormula && isSameType && isInPlace && oldBody === body) continue;
      const before = describe(old, was, isSameFormula ? '' : oldFormula, (text) =>
        adjust(text, old.name),
      );
      const after = describe(now, is, isSameFormula ? '' : formula);
      const isResult = formula && isSameFormula && before.split(' [')[0] !== after.split(' [')[0];
      if (before !== after)
        yield { cell: addressOf(is), change: isResult ? 'result' : 'edited', before, after };
    }
  }
}

/** Programs differ in which names of sheets they quote. */
function unquoted(formula: string): string {
  return formula.replace(/'([^']*)'!/g, '$1!');
}

function isShared(pair: Pair): pair is [number, number] {
  return !pair.includes(undefined);
}

function hiding(cell: string, was = false, is = false): Change[] {
  const [before, after] = is ? ['shown', 'hidden'] : ['hidden', 'shown'];
  return was === is ? [] : [{ cell, change: 'edited', before, after }];
}

/** A row or column that came or went. Past the end of the other version it may be one cell, or nothing. */
function wholeLine(
  { old, now }: Sheets,
  cell: string,
  places: Position[],
  { isAdded, isPastEnd }: { isAdded: boolean; isPastEnd: boolean },
): Change[] {
  const table = isAdded ? now : old;
  const cells: [address: string, text: string][] = [];
  for (const at of places) {
    const text = describe(table, at, table.formulaAt(at));
    if (text && cells.push([addressOf(at), text]) > SAMPLE) break;
  }
  const text = cells.map(([, text], nth) => (nth < SAMPLE ? text : '…')).join(' · ');
  const texts = isAdded ? { before: '', after: text } : { before: text, after: '' };
  if (isPastEnd && cells.length < 2)
    return cells.map(([cell]) => ({ cell, change: 'edited', ...texts }));
  return [{ cell, change: isAdded ? 'added' : 'removed', ...texts }];
}

/** With the digits that its format hides, as a change may lie in those alone. */
function describe(
  table: Table,
  at: Position,
  formula: string,
  adjust = (text: string): string => text,
): string {
  const { text = '', remarks = [] } = table.cellAt(at) ?? {};
  const extras = remarks.flatMap(({ kind, text }) => {
    if (kind === 'Formula' || isAsText({ kind, text })) return [];
    if (kind === 'Exact') return `(${text})`;
    return `[${kind}: ${kind === 'Merged' || kind === 'Style' ? adjust(text) : text}]`;
  });
  return [
    text,
    table.isText(at) && '(text)',
    formula && text !== `=${formula}` && `[=${formula}]`,
    ...extras,
  ]
    .filter(Boolean)
    .join(' ');
}
