// Sets cells as a person would in Excel, or refuses before anything is changed.
import { parseStructRef, stringifyStructRef, tokenize } from '@borgar/fx/xlsx';
import { decodeXML } from 'entities';
import { isDateFormat, isTextFormat } from 'numfmt';
import { HoldallError } from '#protocol/errors';
import type { CellEdit, Reworked } from '../../jobs';
import { rewrite } from '../rewrite';
import { serialOf } from '../sheets/cell-text';
import { fillKeyOf } from '../sheets/filled-formulas';
import { addressOf, MOST_COLUMNS, MOST_ROWS } from '../sheets/sheet';
import type { Book, Parts, Table } from './book';
import { areaOf, clearMembers, membersOf, type Cell } from './cells';
import { openBook, updated } from './calculate';
import { nameOf } from './calculator';
import { areaNamed } from './charts';
import { nodesIn, treeOf, type Formula } from './formula';
import { tableAt } from './references';
import { elementPattern, escaped, withAttributes } from './sheet-xml';
import { PLAIN_NUMBER, toText } from './values';

const LONGEST = { text: 32_767, formula: 8192 };
/** Excel's built-in formats, which each country shows its own way. */
const FORMAT_IDS = { date: 14, dateAndTime: 22, time: 21 };

interface Editing {
  book: Book;
  parts: Parts;
  notes: string[];
}

function refusal(why: string): HoldallError {
  return new HoldallError('bad-request', `Nothing was changed: ${why}`);
}

export async function editCells(bytes: Buffer, edits: CellEdit[]): Promise<Reworked> {
  let book = bytes.toString('latin1', 0, 2) === 'PK' ? await openBook(bytes) : undefined;
  if (!book)
    throw refusal('only an .xlsx or .xlsm workbook with no password can be edited by cell');
  const renamed = withColumnsRenamed(book, edits);
  if (renamed) book = (await openBook(renamed))!;
  const editing: Editing = { book, parts: new Map(), notes: [] };
  const changed = edits.flatMap(({ cell: address, value }) => {
    const cell = cellAt(address, book);
    const filled = membersOf(cell);
    set(cell, value, editing);
    return [cell, ...filled];
  });
  // A formula that had no room to spill may have it now.
  const blocked = book
    .cells()
    .filter(({ array, value }) => array?.spills && value instanceof Error);
  for (const cell of blocked) cell.state = 'due';
  const result = updated(book, changed, editing);
  return { ...result, notes: [...editing.notes, ...result.notes] };
}

function cellAt(address: string, book: Book): Cell {
  const sheets = [...book.sheets.values()];
  const [, quoted, plain, own = ''] = /^(?:(?:'(.+)'|(.+))!)?([^!]*)$/s.exec(address.trim()) ?? [];
  const name = quoted?.replaceAll("''", "'") ?? plain;
  const names = `The sheets are ${sheets.map((sheet) => `"${sheet.name}"`).join(', ')}`;
  const sheet = name === undefined ? sheets[0] : book.sheets.get(name.toUpperCase());
  if (!sheet) throw refusal(`there is no sheet "${name}". ${names}`);
  const isAddress = /^\$?[A-Z]{1,3}\$?[1-9]\d*$/i.test(own);
  if (isAddress && name === undefined && sheets.length > 1) {
    throw refusal(`${address} needs its sheet, as in ${nameOf({ sheet }, own)}. ${names}`);
  }
  const [area] = isAddress
    ? [sheet.areaOf(own)]
    : areaNamed(name ? nameOf({ sheet }, own) : own, book);
  const isOnSheet = area && area.row < MOST_ROWS && area.column < MOST_COLUMNS;
  if (!isOnSheet || area.height * area.width > 1) {
    throw refusal(
      `"${address}" is not the address of one cell, such as ${nameOf({ sheet }, 'B3')}`,
    );
  }
  if (!area.sheet.xml.includes('sheetData')) throw refusal(`"${area.sheet.name}" has no cells`);
  const cell = area.sheet.ensure(area.row, area.column);
  const merged = cell.sheet.merged.find((each) => each.holds(cell));
  const whole = merged ?? (cell.anchor && areaOf(cell.anchor));
  if (whole && (whole.row !== cell.row || whole.column !== cell.column)) {
    const what = merged ? 'the merged cells' : 'the array formula in';
    throw refusal(`${address} is part of ${what} ${whole.range}. Set ${addressOf(whole)} instead`);
  }
  return cell;
}

function set(cell: Cell, value: CellEdit['value'], editing: Editing): void {
  const { book, notes, parts } = editing;
  const address = nameOf(cell, addressOf(cell));
  const [styles, old] = [book.styles, cell.value];
  const formula =
    typeof value === 'string' && /^=./s.test(value) ? formulaOf(value, cell, book) : undefined;
  if (!formula || cell.array?.spills) {
    clearMembers(cell);
    cell.array = undefined;
  }
  Object.assign(cell, { formula, stored: undefined, isEdited: true });
  const isHeader = !!tableHeadedBy(cell, book);
  cell.value = formula ? null : isHeader ? toText(value) : value;
  if (formula || isHeader || typeof value !== 'string') return;
  if (value.length > LONGEST.text)
    throw refusal(`the text for ${address} is longer than a cell holds`);
  const pattern = styles.formatAt(cell);
  const serial = serialOf(value, book.is1904);
  if (value === '') cell.value = null;
  else if (value.startsWith("'")) cell.value = value.slice(1);
  else if (isTextFormat(pattern)) return;
  else if (serial !== undefined && serial >= 0) {
    cell.value = serial;
    const kind = !value.includes('-') ? 'time' : value.includes(':') ? 'dateAndTime' : 'date';
    if (!isDateFormat(pattern)) styles.reformat(cell, FORMAT_IDS[kind], parts);
  } else if (typeof old === 'number' && /^-?(0|[1-9]\d{0,14})(\.\d+)?$/.test(value)) {
    // Some models put every number in quotes, and a sum would pass over it.
    cell.value = Number(value);
  } else if (PLAIN_NUMBER.test(value) || (typeof old === 'number' && /\d/.test(value))) {
    notes.push(
      `${address} is text. For a number leave out the quotes, and for a date write 2026-03-31`,
    );
  }
}

function formulaOf(typed: string, cell: Cell, book: Book): Formula {
  const text = typed.slice(1);
  const formula = { text, key: fillKeyOf(text, cell), row: cell.row, column: cell.column };
  const tree = treeOf(formula);
  const what = `the formula for ${nameOf(cell, addressOf(cell))}`;
  if (text.length > LONGEST.formula || (tree.kind === 'unknown' && !tree.isExternal)) {
    throw refusal(`${what} is not well-formed. Use English names, and commas between arguments`);
  }
  for (const node of nodesIn(tree)) {
    const missing =
      node.kind === 'range' && node.sheet?.split(':').find((name) => !book.sheets.has(name));
    if (missing) throw refusal(`${what} names a sheet that the workbook does not have, ${missing}`);
    // In a file, `[@Price]` must say which table it is of.
    if (node.kind === 'table' && !node.name) {
      const table = tableAt({ book, cell });
      if (!table) throw refusal(`${what} names a column without its table`);
      formula.text = tokenize(text)
        .map(({ type, value }) =>
          type === 'structured' && value[0] === '[' ? table.name + value : value,
        )
        .join('');
    }
  }
  return formula;
}

function tableHeadedBy(cell: Cell, book: Book): Table | undefined {
  const table = tableAt({ book, cell });
  return table?.headerRows && table.area.row === cell.row ? table : undefined;
}

/** A table keeps its headers a second time, and formulas name its columns by them. */
function withColumnsRenamed(book: Book, edits: CellEdit[]): Buffer | undefined {
  const parts: Parts = new Map();
  for (const { cell: address, value } of edits) {
    const cell = cellAt(address, book);
    const table = tableHeadedBy(cell, book);
    if (!table) continue;
    const [index, name] = [cell.column - table.area.column, toText(value)];
    const isTaken = table.columns.some(
      (each, at) => at !== index && each.toUpperCase() === name.toUpperCase(),
    );
    if (!name.trim() || isTaken || name.startsWith('=')) {
      throw refusal(
        `${address} is a header of the table ${table.name}, and must be text that no other header has`,
      );
    }
    const [old] = table.columns.splice(index, 1, name) as [string];
    let at = 0;
    book.change(parts, table.part, (xml) =>
      xml.replace(/(?<=<(?:\w+:)?tableColumn)\s[^>]*?(?=\/?>)/g, (attributes) => {
        const spelled = escaped(name).replaceAll('"', '&quot;').replaceAll('\n', '_x000a_');
        return at++ === index ? withAttributes(attributes, { name: spelled }) : attributes;
      }),
    );
    const users = [book, ...book.sheets.values(), ...book.tables.values()];
    for (const { part } of users)
      book.change(parts, part, (xml) => withColumn(xml, table, old, name));
  }
  return parts.size > 0 ? rewrite(book.archive, parts) : undefined;
}

function withColumn(xml: string, table: Table, old: string, name: string): string {
  const formulas = elementPattern('(?:f|formula\\d?|definedName|\\w+Formula)', 'g');
  return xml.replace(formulas, (element, _, content?: string) => {
    if (!content?.includes('[')) return element;
    const parts = tokenize(decodeXML(content)).map(({ type, value }) => {
      const reference = type === 'structured' ? parseStructRef(value) : undefined;
      const isOld = (column: string): boolean => column.toUpperCase() === old.toUpperCase();
      if (
        reference?.table?.toUpperCase() !== table.name.toUpperCase() ||
        !reference.columns?.some(isOld)
      )
        return value;
      const columns = reference.columns.map((column) => (isOld(column) ? name : column));
      return stringifyStructRef({ ...reference, columns }, { thisRow: true });
    });
    return parts.join('') === decodeXML(content)
      ? element
      : element.replace(`>${content}<`, () => `>${escaped(parts.join(''))}<`);
  });
}
