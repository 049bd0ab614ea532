// A chart keeps its own copy of the cells that it draws, and most viewers draw only that.
import { decodeXML } from 'entities';
import { format, isDateFormat } from 'numfmt';
import { DAYS_TO_1904 } from '../sheets/cell-text';
import type { Book } from './book';
import { Area, type Cell } from './cells';
import { Calculator } from './calculator';
import { evaluate } from './evaluate';
import { treeOf } from './formula';
import { A1 } from './references';
import { elementPattern, escaped } from './sheet-xml';
import { CellError, toText, Unknown } from './values';

export type IsChanged = (cell: Cell) => boolean;

const REFERENCES =
  /<((?:\w+:)?)(cat|xVal|tx|val|yVal|bubbleSize|plus|minus)>\s*<\1(num|str|multiLvlStr)Ref>([^]*?)<\/\1\3Ref>/g;
const CACHE = elementPattern('(?:num|str|multiLvlStr)Cache');

/** The cells that a reference or a name means. None if they are in another workbook. */
export function areaNamed(text: string, book: Book): Area[] {
  const [sheet] = book.sheets.values();
  const cells = new Calculator(book);
  cells.run([]);
  try {
    const cell = { ...A1, sheet: sheet! };
    const scope = { book, cells, cell, origin: A1, isArray: true, found: {} };
    const areas = [evaluate(treeOf({ text }), scope)].flat();
    return areas.filter((area) => area instanceof Area).map((area) => cells.usedPartOf(area));
  } catch {
    return [];
  }
}

/** A missing copy is added to a chart that a change reaches, or with `fillsGaps` to any. */
export function withCopies(
  xml: string,
  book: Book,
  isChanged: IsChanged,
  fillsGaps: boolean,
): string {
  let isReached = false;
  const showsHidden = /plotVisOnly val="(0|false)"/.test(xml);
  const refreshed = xml.replace(
    REFERENCES,
    (whole, prefix: string, role: string, kind: string, content: string) => {
      const [formula = '', , text = ''] = elementPattern('f').exec(content) ?? [];
      const [old = ''] = CACHE.exec(content) ?? [];
      const areas = areaNamed(decodeXML(text), book);
      const levels = levelsOf(areas, kind === 'multiLvlStr', showsHidden);
      const cells = levels.flat().filter((cell) => !!cell);
      const isMissing = !/pt idx/.test(old) && cells.some(({ value }) => value !== null);
      const isStale = cells.some(isChanged);
      isReached ||= isStale;
      if (!isMissing && !isStale) return whole;

      // openpyxl calls every list of categories numbers.
      const hasLabels =
        /^(cat|xVal)$/.test(role) && cells.some(({ value }) => typeof value === 'string');
      if (kind === 'num' && hasLabels) kind = 'str';
      const tag = (name: string, inner: string, attributes = ''): string =>
        `<${prefix}${name}${attributes}>${inner}</${prefix}${name}>`;
      const formatOf = (cell?: Cell): string => (cell ? book.styles.formatAt(cell) : 'General');
      const points = levels.map((level) =>
        level
          .map((cell, index) => {
            const shown =
              cell && shownIn(cell, kind === 'num' ? undefined : formatOf(cell), book.is1904);
            return shown ? tag('pt', tag('v', escaped(shown)), ` idx="${index}"`) : '';
          })
          .join(''),
      );
      const [code = tag('formatCode', escaped(formatOf(cells[0])))] =
        elementPattern('formatCode').exec(old) ?? [];
      const count = `<${prefix}ptCount val="${levels[0]!.length}"/>`;
      const list =
        kind === 'multiLvlStr' ? points.map((level) => tag('lvl', level)).join('') : points[0];
      const cache = tag(`${kind}Cache`, (kind === 'num' ? code : '') + count + list);
      return `<${prefix}${role}>${tag(
        `${kind}Ref`,
        content.replace(old, '').replace(formula, () => formula + cache),
      )}`;
    },
  );
  return isReached || fillsGaps ? refreshed : xml;
}

/** One list of cells, or for categories within categories one for each, the innermost first. */
function levelsOf(areas: Area[], isNested: boolean, showsHidden: boolean): (Cell | undefined)[][] {
  const rows = areas.flatMap(({ sheet, row, column, height, width }) =>
    Array.from({ length: height }, (_, down) => row + down)
      .filter((at) => showsHidden || height === 1 || !sheet.hiddenRows.has(at))
      .map((at) => Array.from({ length: width }, (_, across) => sheet.at(at, column + across))),
  );
  const [first = []] = rows;
  if (!isNested) return [rows.flat()];
  return (
    first.length > rows.length ? rows : first.map((_, at) => rows.map((row) => row[at]))
  ).reverse();
}

/** A label is kept as its cell shows it, for which it needs the cell's `pattern`. */
export function shownIn(
  { value }: Cell,
  pattern: string | undefined,
  is1904: boolean,
): string | undefined {
  if (value === null || value instanceof Unknown) return undefined;
  if (value instanceof CellError) return value.message;
  if (!pattern) return typeof value === 'number' ? String(value) : '0';
  if (typeof value !== 'number') return toText(value);
  const shift = is1904 && isDateFormat(pattern) ? DAYS_TO_1904 : 0;
  return format(pattern, value + shift, { throws: false, nbsp: false });
}
