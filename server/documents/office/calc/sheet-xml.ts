// Reads and changes cells in a sheet's XML as text, so that every other byte stays as it is.
import { decodeXML, escapeText } from 'entities';
import { damaged } from '../refusals';
import { serialOf } from '../sheets/cell-text';
import { filled, fillKeyOf } from '../sheets/filled-formulas';
import { rangeOf } from '../sheets/runs';
import { addressOf, columnOf, cornersOf, decoded, MOST_COLUMNS } from '../sheets/sheet';
import { isTrue } from '../xml';
import { areaOf, membersOf, type Cell, type Worksheet } from './cells';
import { asTyped, type Formula } from './formula';
import { CellError, errorOf, storedAs, Unknown, type Scalar } from './values';

/** Matches an element under any prefix, with its attributes and its content as groups. */
export function elementPattern(name: string, flags = ''): RegExp {
  const tag = String.raw`(?:\w+:)?${name}`;
  return new RegExp(String.raw`<${tag}(\s[^>]*?)?(?:/>|>([^]*?)</${tag}\s*>)`, flags);
}

const ROWS = elementPattern('row', 'g');
const CELLS = elementPattern('c', 'g');
const TEXTS = elementPattern('t', 'g');
const READING_AIDS = elementPattern('rPh', 'g');
const FORMULA = elementPattern('f');
const VALUE = elementPattern('v');
const attributePatterns: Record<string, RegExp> = {};

function attributePattern(name: string): RegExp {
  return (attributePatterns[name] ??= new RegExp(String.raw`\s${name}\s*=\s*("[^"]*"|'[^']*')`));
}

export function attributeOf(attributes: string, name: string): string | undefined {
  return attributePattern(name).exec(attributes)?.[1]!.slice(1, -1);
}

/** Sets each, or removes it where it is undefined. */
export function withAttributes(old: string, values: Record<string, unknown>): string {
  return Object.entries(values).reduce((attributes, [name, value]) => {
    const attribute = value === undefined ? '' : ` ${name}="${value}"`;
    const pattern = attributePattern(name);
    return pattern.test(attributes)
      ? attributes.replace(pattern, () => attribute)
      : attributes + attribute;
  }, old);
}

/** The prefix that a part's elements have, with its colon. */
export function prefixOf(xml: string): string {
  return /<(\w+:)?\w/.exec(xml)?.[1] ?? '';
}

function unescaped(xml: string): string {
  const [, literal] = /^<!\[CDATA\[([^]*)\]\]>$/.exec(xml) ?? [];
  return decoded(literal ?? decodeXML(xml.replaceAll('\r\n', '\n')));
}

export function escaped(text: string): string {
  // XML cannot hold control characters, so Office spells them as `_x001B_`.
  return escapeText(text)
    .replaceAll('&nbsp;', '\xa0')
    .replace(/_(?=x[\da-f]{4}_)|[^\t\n -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/giu, (found) => {
      return `_x${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
    });
}

function textIn(xml: string): string {
  let text = '';
  for (const [, , run = ''] of xml.replace(READING_AIDS, '').matchAll(TEXTS))
    text += unescaped(run);
  return text;
}

export function stringsOf(xml: string): string[] {
  return Array.from(xml.matchAll(elementPattern('si', 'g')), ([, , item = '']) => textIn(item));
}

/** Where the rows are, and what is around them. */
function piecesOf({ xml }: Worksheet): { head: string; rows: string; tail: string } | undefined {
  const opening = /<((?:\w+:)?sheetData)\b[^>]*?(\/?)>/.exec(xml);
  if (!opening) return undefined;
  const [tag, name, isEmpty] = opening;
  const [head, start] = [`${xml.slice(0, opening.index)}<${name}>`, opening.index + tag.length];
  if (isEmpty) return { head, rows: '', tail: `</${name}>${xml.slice(start)}` };
  const end = xml.lastIndexOf(`</${name}`);
  if (end < 0) throw damaged('a sheet ends early');
  return { head, rows: xml.slice(start, end), tail: xml.slice(end) };
}

/** A row or cell with no address follows the one before. */
function rowAfter(last: number, attributes: string): number {
  return Number(attributeOf(attributes, 'r') ?? last + 2) - 1;
}

function columnAfter(last: number, attributes: string): number {
  const address = attributeOf(attributes, 'r');
  return address ? columnOf(address) : last + 1;
}

function styleIn(attributes: string): number {
  return Number(attributeOf(attributes, 's') ?? 0);
}

export function readCells(
  sheet: Worksheet,
  strings: string[],
  book: { is1904: boolean; awaitsCalculation: boolean },
): void {
  const { head = '', rows = '', tail = '' } = piecesOf(sheet) ?? {};
  const byKey = new Map<string, Formula>();
  const shared = new Map<string | undefined, Formula>();
  const arrays: Cell[] = [];

  function readFormula(cell: Cell, attributes: string, text: string): void {
    cell.isChained = true;
    const type = attributeOf(attributes, 't');
    if (type === 'shared') cell.sharedId = attributeOf(attributes, 'si');
    if (type === 'dataTable') text = 'TABLE()';
    cell.formula = shared.get(cell.sharedId);
    if (!text) return;
    const key = fillKeyOf(text, cell);
    if (!byKey.has(key))
      byKey.set(key, { text, key: asTyped(key), row: cell.row, column: cell.column });
    cell.formula = byKey.get(key)!;
    if (cell.sharedId) shared.set(cell.sharedId, cell.formula);
    if (type !== 'array' && type !== 'dataTable') return;
    const { height, width } = sheet.areaOf(attributeOf(attributes, 'ref'));
    cell.array = { height, width, spills: false };
    arrays.push(cell);
  }

  for (const [, attributes = ''] of head.matchAll(elementPattern('col', 'g'))) {
    const [min, max, style] = ['min', 'max', 'style'].map((name) =>
      Number(attributeOf(attributes, name)),
    );
    for (let at = min!; style && at <= Math.min(max!, MOST_COLUMNS); at++)
      sheet.styles.columns[at - 1] = style;
  }
  let row = -1;
  for (const [, rowAttributes = '', cells = ''] of rows.matchAll(ROWS)) {
    row = rowAfter(row, rowAttributes);
    if (isTrue(attributeOf(rowAttributes, 'hidden'))) sheet.hiddenRows.add(row);
    if (isTrue(attributeOf(rowAttributes, 'customFormat')))
      sheet.styles.rows[row] = styleIn(rowAttributes);
    let column = -1;
    CELLS.lastIndex = 0;
    for (let found; (found = CELLS.exec(cells));) {
      const [, attributes = '', content] = found;
      column = columnAfter(column, attributes);
      const cell = sheet.ensure(row, column);
      cell.style = styleIn(attributes);
      if (!content) continue;
      const formula = FORMULA.exec(content);
      if (formula)
        readFormula(cell, formula[1] ?? '', unescaped(formula[2] ?? '').replace(/^=/, ''));
      if (cell.array && attributeOf(attributes, 'cm')) cell.array.spills = true;
      const value = valueIn(content, attributeOf(attributes, 't'), strings, book.is1904);
      const isPlaceholder = book.awaitsCalculation && value === 0 && content.includes('>0</');
      cell.stored = cell.formula && (value === null || isPlaceholder) ? undefined : value;
      cell.value = cell.stored ?? null;
    }
  }
  for (const anchor of arrays) for (const cell of membersOf(anchor)) cell.anchor = anchor;
  for (const [, attributes = ''] of tail.matchAll(elementPattern('mergeCell', 'g'))) {
    sheet.merged.push(sheet.areaOf(attributeOf(attributes, 'ref')));
  }
  const [, filter = '', conditions] = elementPattern('autoFilter').exec(tail) ?? [];
  if (conditions) sheet.filtered.push(sheet.areaOf(attributeOf(filter, 'ref')));
}

function valueIn(
  xml: string,
  type: string | undefined,
  strings: string[],
  is1904: boolean,
): Scalar {
  const found = VALUE.exec(xml);
  const text = found?.[2] ?? '';
  if (type === 'inlineStr') return textIn(xml) || unescaped(text);
  if (type === 'str') return found && unescaped(text);
  if (!text) return null;
  if (type === 's') return strings[Number(text)] ?? '';
  if (type === 'b') return isTrue(text);
  if (type === 'e') return errorOf(text);
  const number = type === 'd' ? (serialOf(text, is1904) ?? NaN) : Number(text);
  return Number.isNaN(number) ? unescaped(text) : number;
}

export interface Spelling {
  /** The `cm` of a formula that spills. */
  spillMark?: number;
  zero: string;
}

/** The sheet's XML with these cells, which are in order, written again. */
export function withCells(sheet: Worksheet, cells: Cell[], spelling: Spelling): string {
  const pieces = piecesOf(sheet);
  if (!pieces) throw damaged(`${sheet.name} is not a sheet of cells`);
  const prefix = prefixOf(sheet.xml);
  let next = 0;
  let hasGrown = false;

  function rowXml(row: number, attributes: string, content: string): string {
    const newBefore = (column: number): string => {
      let xml = '';
      for (let cell; (cell = cells[next]) && cell.row === row && cell.column < column; next++) {
        xml += cellXml(cell, ` r="${addressOf(cell)}"`, '', prefix, spelling);
        attributes = withAttributes(attributes, { spans: undefined });
        hasGrown = true;
      }
      return xml;
    };
    let column = -1;
    const changed = content.replace(CELLS, (whole, own: string = '', inner: string = '') => {
      column = columnAfter(column, own);
      const added = newBefore(column);
      const isDue = cells[next]?.row === row && cells[next]!.column === column;
      return added + (isDue ? cellXml(cells[next++]!, own, inner, prefix, spelling) : whole);
    });
    const added = newBefore(Infinity);
    return `<${prefix}row${attributes}>${changed}${added}</${prefix}row>`;
  }

  function newRowsBefore(end: number): string {
    let xml = '';
    for (let cell; (cell = cells[next]) && cell.row < end;) {
      xml += rowXml(cell.row, ` r="${cell.row + 1}"`, '');
    }
    return xml;
  }

  let row = -1;
  const rows = pieces.rows.replace(ROWS, (whole, attributes: string = '', content: string = '') => {
    row = rowAfter(row, attributes);
    const added = newRowsBefore(row);
    return added + (cells[next]?.row === row ? rowXml(row, attributes, content) : whole);
  });
  const added = newRowsBefore(Infinity);
  return (
    (hasGrown ? widened(pieces.head, sheet.cells()) : pieces.head) + rows + added + pieces.tail
  );
}

/** Some readers look no further than the range that a sheet says it uses. */
function widened(head: string, cells: Cell[]): string {
  return head.replace(/(?<=dimension ref=")[^"]+/, (range) => {
    let [first, last] = cornersOf(range);
    for (const { row, column } of cells) {
      first = { row: Math.min(first.row, row), column: Math.min(first.column, column) };
      last = { row: Math.max(last.row, row), column: Math.max(last.column, column) };
    }
    return rangeOf({ first, last });
  });
}

function cellXml(cell: Cell, own: string, old: string, prefix: string, spelling: Spelling): string {
  const { value, formula, array, isEdited } = cell;
  const tag = (name: string, content: string, attributes = ''): string =>
    `<${prefix}${name}${attributes}>${content}</${prefix}${name}>`;
  const changes: Record<string, unknown> = { t: undefined, vm: undefined };
  let content = isEdited ? '' : (FORMULA.exec(old)?.[0] ?? '');
  if (isEdited) changes.cm = array?.spills ? spelling.spillMark : undefined;
  if (isEdited && formula) {
    const range = array ? ` t="array" ref="${areaOf(cell).range}"` : '';
    content = tag('f', escaped(filled(formula.text, formula, cell)), range);
  }
  if (cell.style !== styleIn(own)) changes.s = cell.style;
  if (typeof value === 'string' && !formula && !cell.anchor) {
    changes.t = 'inlineStr';
    content += tag('is', tag('t', escaped(value), ' xml:space="preserve"'));
  } else if (value !== null && !(value instanceof Unknown)) {
    const [type, text] = spelled(value, spelling);
    changes.t = type;
    content += tag('v', text);
  }
  return tag('c', content, withAttributes(own, changes));
}

function spelled(value: NonNullable<Scalar>, { zero }: Spelling): [string | undefined, string] {
  if (typeof value === 'number') return [undefined, value === 0 ? zero : String(value)];
  if (value instanceof CellError) return ['e', storedAs(value)];
  return typeof value === 'string' ? ['str', escaped(value)] : ['b', value ? '1' : '0'];
}
