// Decides which of a workbook's formulas to calculate, and says what came of it.
import { hasCode } from '#protocol/errors';
import { formatCount } from '#protocol/format';
import type { Reworked } from '../../jobs';
import { Archive } from '../archive';
import { rangeOf, Runs } from '../sheets/runs';
import { addressOf } from '../sheets/sheet';
import { Book, type Parts } from './book';
import { membersOf, type Cell } from './cells';
import { Calculator, nameOf } from './calculator';
import { shownIn, type IsChanged } from './charts';
import { carryOver, markDependents } from './dependents';
import { pivotNotes, saved } from './save';
import { CellError, isSame, Unknown } from './values';

/** Each round lets formulas see what others spilled in the round before. */
const MOST_ROUNDS = 20;
const MOST_LISTED = 50;
const MOST_RESULTS = 10;
const LONGEST_RESULT = 200;
/** Of XML. Calculating more could use up the memory that reading it needs. */
const MOST_BYTES_FOR_READING = 80e6;
/** By this much two right results may differ, where one is found by trial and error. */
const NOISE = 1e-10;
/** Excel alone leaves room for growth in a zip's first header, and marks it so. */
const EXCEL_MARK = { at: 49, id: 0xa220 };

/** `isWanted` takes a quick look, which spares most workbooks the reading of their cells. */
export async function openBook(
  bytes: Buffer,
  isWanted: (archive: Archive, part: string) => boolean = () => true,
): Promise<Book | undefined> {
  const archive = await Archive.open(bytes);
  const part = archive.mainPart();
  const isWorkbook = /(^xl\/|workbook).*\.xml$/.test(part) && archive.has(part);
  return isWorkbook && isWanted(archive, part) ? new Book(archive, part) : undefined;
}

function mayLackResults(archive: Archive, part: string): boolean {
  const parts = archive.entries.filter(({ fileName }) => fileName.endsWith('.xml'));
  const size = parts.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  if (size > MOST_BYTES_FOR_READING) return false;
  const zero = archive.read(part).includes('fullCalcOnLoad') ? '0?' : '';
  const bare = new RegExp(String.raw`(</(\w+:)?f>|<(\w+:)?f\s[^>]*/>)(?!<(\w+:)?v>(?!${zero}<))`);
  return someSheetHas(bare, archive, part);
}

function someSheetHas(pattern: RegExp, archive: Archive, part: string): boolean {
  return [...archive.relationsOf(part).values()].some(
    ({ type, target }) =>
      type === 'worksheet' && pattern.test(archive.read(target).toString('latin1')),
  );
}

/** Not a plain table of values, nor what Excel has just saved. */
function mayBeStale(archive: Archive, part: string): boolean {
  const { bytes, entries } = archive;
  // A tool that replaces one part in a zip keeps the mark, but gives that part a new date.
  const isWhole = new Set(entries.map((entry) => entry.lastModFileDate)).size === 1;
  if (isWhole && bytes.readUInt16LE(EXCEL_MARK.at) === EXCEL_MARK.id) return false;
  const hasCopies = entries.some(({ fileName }) => /chart|pivot/.test(fileName));
  return hasCopies || someSheetHas(/<(\w+:)?f[\s>]/, archive, part);
}

/** That a file does not open is for the reader, or another check, to say. */
function unlessDamaged(error: unknown): undefined {
  if (!hasCode(error, 'unreadable')) throw error;
}

/** Calculates the formulas that have no stored result, for reading and viewing. */
export async function fillResults(bytes: Buffer): Promise<Reworked> {
  const book = await openBook(bytes, mayLackResults).catch(() => undefined);
  if (!book) return { notes: [] };
  const formulas = formulasOf(book);
  if (formulas.every(({ stored }) => stored !== undefined)) return { notes: [] };
  calculate(book, formulas, undefined);
  const notes = [
    'The file lacks results for some formulas, so Holdall has calculated them for reading',
    ...listed('Not calculated', formulas, whyUnknown),
  ];
  const isChanged = ({ value, stored }: Cell): boolean => !isSame(value, stored);
  return { notes, bytes: saved(book, new Map(), () => isChanged) };
}

/** Brings the results up to date in a workbook that a step wrote. */
export async function updateResults(bytes: Buffer, former?: Buffer): Promise<Reworked> {
  const book = await openBook(bytes, mayBeStale).catch(unlessDamaged);
  if (!book) return { notes: [] };
  const before = former && (await openBook(former).catch(() => undefined));
  if (before) return updated(book, carryOver(book, before), { before });
  const formulas = formulasOf(book);
  if (formulas.length > 0 && formulas.every(({ stored }) => stored !== undefined)) {
    // Perhaps someone else's, just unpacked. Perhaps a copy of theirs, with a number changed.
    const { differing, unchecked } = recheck(book);
    if (differing.length === 0) {
      return { notes: listed('Stored results that could not be checked', unchecked, whyUnknown) };
    }
  }
  for (const cell of formulas) cell.state = 'due';
  return updated(book, book.cells());
}

/** Calculates every formula afresh, and compares each result with the stored one. */
export function recheck(book: Book): Record<'differing' | 'unchecked', Cell[]> {
  const formulas = formulasOf(book);
  for (const cell of formulas) cell.state = 'due';
  const { volatile } = calculate(book, formulas, undefined);
  markDependents(book, formulas, [...volatile], { onlyNamed: true });
  const steady = formulas.filter((cell) => !cell.state && !volatile.has(cell));
  const differs = ({ value, stored }: Cell): boolean =>
    !isSame(value, stored, NOISE) &&
    !(Math.abs(Number(value) - Number(stored)) < 1e-12 && typeof value === 'number');
  return {
    differing: steady.filter(
      (cell) => !whyUnknown(cell) && [cell, ...membersOf(cell)].some(differs),
    ),
    unchecked: formulas.filter(whyUnknown),
  };
}

interface Writing {
  /** What an edit has changed besides cells. Given these, nothing is added that it does not reach. */
  parts?: Parts;
  before?: Book;
}

/** Calculates what the `changed` cells reach, and writes the workbook. */
export function updated(book: Book, changed: Cell[], { parts, before }: Writing = {}): Reworked {
  const formulas = formulasOf(book);
  const { due } = calculate(book, formulas, changed);
  const touched = new Set(changed);
  const isChanged = (cell: Cell): boolean =>
    touched.has(cell) || !isSame(cell.value, cell.former ?? cell.stored);
  const isRewritten = (part: string): boolean =>
    !!before && before.textOf(part) !== book.textOf(part);
  const filled = formulas.flatMap((cell) => [cell, ...membersOf(cell)]);
  const errorIn = ({ value }: Cell): string | undefined =>
    value instanceof CellError ? value.message : undefined;
  const count = due.filter((cell) => !whyUnknown(cell)).length;
  const warnings = [
    ...listed('Errors', filled, errorIn),
    ...listed('Not calculated, and empty until Excel opens the file', formulas, whyUnknown),
    ...pivotNotes(book, isChanged),
  ];
  const done = count > 0 ? [`Calculated ${formatCount(count, 'formula')}`] : [];
  if (parts) done.push(...newResults(book, due.filter(isChanged)));
  // A chart that the step wrote may hold anything, such as placeholders or another range's numbers.
  const changesFor = (chart: string): IsChanged => (isRewritten(chart) ? () => true : isChanged);
  const bytes = saved(book, parts ?? new Map(), changesFor, !parts);
  return { notes: [...done, ...warnings], warnings, bytes };
}

/** As their cells show them, which spares the model reading the workbook again. */
function newResults(book: Book, cells: Cell[]): string[] {
  const known = cells.filter((cell) => !whyUnknown(cell));
  const items = known.slice(0, MOST_RESULTS).map((cell) => {
    const shown = shownIn(cell, book.styles.formatAt(cell), book.is1904) ?? '';
    return `${nameOf(cell, addressOf(cell))} = ${shown.trim().slice(0, LONGEST_RESULT)}`;
  });
  if (known.length > MOST_RESULTS) items.push(`and ${known.length - MOST_RESULTS} more`);
  return items.length > 0 ? [`New results: ${items.join('; ')}`] : [];
}

function formulasOf(book: Book): Cell[] {
  return book.cells().filter(({ formula }) => formula);
}

/** Without `changed`, a stored result is kept even if it rests on one that is calculated here. */
function calculate(
  book: Book,
  formulas: Cell[],
  changed: Cell[] | undefined,
): { due: Cell[]; volatile: Set<Cell> } {
  const isDue = ({ state }: Cell): boolean => !!state;
  for (const cell of formulas) if ((cell.former ?? cell.stored) === undefined) cell.state = 'due';
  const filled = formulas.filter(isDue).flatMap((cell) => [cell, ...membersOf(cell)]);
  if (changed) markDependents(book, formulas, changed.concat(filled));
  const due = formulas.filter(isDue);
  const calculator = new Calculator(book);
  calculator.run(due);
  for (let round = 1; calculator.spilled.length > 0 && round < MOST_ROUNDS; round++) {
    markDependents(book, changed ? formulas : due, calculator.spilled.splice(0));
    calculator.run(formulas);
  }
  return { due, volatile: calculator.volatile };
}

function whyUnknown({ value }: Cell): string | undefined {
  return value instanceof Unknown ? value.message : undefined;
}

/** Names each cell that has a remark, and neighbours with the same one as a range. */
function listed(
  title: string,
  cells: Cell[],
  remarkOf: (cell: Cell) => string | undefined,
): string[] {
  const bySheet = new Map<Cell['sheet'], Runs<string>>();
  for (const cell of cells) {
    const remark = remarkOf(cell);
    if (!remark) continue;
    if (!bySheet.has(cell.sheet)) bySheet.set(cell.sheet, new Runs());
    bySheet.get(cell.sheet)!.add(cell, remark);
  }
  const items = [...bySheet].flatMap(([sheet, runs]) =>
    runs.list().map((run) => `${nameOf({ sheet }, rangeOf(run))} (${run.kind})`),
  );
  const more = items.length > MOST_LISTED ? `, and ${items.length - MOST_LISTED} more` : '';
  return items.length > 0 ? [`${title}: ${items.slice(0, MOST_LISTED).join(', ')}${more}`] : [];
}
