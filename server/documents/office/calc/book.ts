// A workbook as the calculation sees it: cells, names and tables, with no styles.
import type { Archive } from '../archive';
import { decoded } from '../sheets/sheet';
import { childOf, elementsOf, isTrue, textOf } from '../xml';
import { formatsOf } from '../sheets/cell-text';
import { Worksheet, type Area, type Cell } from './cells';
import type { Formula } from './formula';
import { elementPattern, readCells, stringsOf, withAttributes } from './sheet-xml';

/** New text by part name, or `null` for a part that is removed. */
export type Parts = Map<string, string | null>;

export interface Table {
  name: string;
  part: string;
  area: Area;
  headerRows: number;
  totalRows: number;
  columns: string[];
}

const CELL_STYLES = elementPattern('cellXfs');

export class Book {
  /** These three are by name in capitals. A sheet's own name is `SHEET!NAME`. */
  readonly sheets = new Map<string, Worksheet>();
  readonly tables = new Map<string, Table>();
  readonly names = new Map<string, Pick<Formula, 'text' | 'tree'>>();
  readonly is1904: boolean;
  /** Libraries that cannot calculate store 0 for each formula, and ask Excel to do it on opening. */
  readonly awaitsCalculation: boolean;
  /** Excel would round each result to the digits that its cell shows. */
  readonly roundsAsShown: boolean;
  #styles?: Styles;

  constructor(
    readonly archive: Archive,
    readonly part: string,
  ) {
    const root = archive.xml(part);
    const relations = archive.relationsOf(part);
    const { fullCalcOnLoad, fullPrecision = '1' } = childOf(root, 'calcPr')?.attributes ?? {};
    this.is1904 = isTrue(childOf(root, 'workbookPr')?.attributes.date1904);
    this.awaitsCalculation = isTrue(fullCalcOnLoad);
    this.roundsAsShown = !isTrue(fullPrecision);
    const strings = stringsOf(this.textOf(this.partOf('sharedStrings')));
    for (const [index, { attributes }] of elementsOf(childOf(root, 'sheets')).entries()) {
      const name = decoded(attributes.name ?? `Sheet${index + 1}`);
      const target = relations.get(attributes.id)?.target ?? '';
      const sheet = new Worksheet(name, target, this.textOf(target));
      this.sheets.set(name.toUpperCase(), sheet);
      readCells(sheet, strings, this);
      this.#readTables(sheet);
    }
    const sheetNames = [...this.sheets.keys()];
    for (const element of elementsOf(childOf(root, 'definedNames'))) {
      const { name = '', localSheetId } = element.attributes;
      const owner = localSheetId ? `${sheetNames[Number(localSheetId)]}!` : '';
      this.names.set(owner + name.toUpperCase(), { text: textOf(element).replace(/^=/, '') });
    }
  }

  get styles(): Styles {
    return (this.#styles ??= new Styles(this));
  }

  /** A part that the workbook has one of, such as its styles. */
  partOf(type: string): string {
    const { archive, part } = this;
    return archive.relationsOf(part).targetOf(type) ?? archive.resolve(part, `${type}.xml`);
  }

  /** Empty if there is no such part. */
  textOf(part: string): string {
    return this.archive.has(part) ? this.archive.read(part).toString() : '';
  }

  /** Puts the part's edited text in `parts`, if the edit changes it. */
  change(parts: Parts, part: string, edit: (xml: string) => string): void {
    const xml = parts.get(part) ?? this.textOf(part);
    const edited = edit(xml);
    if (edited !== xml) parts.set(part, edited);
  }

  cells(): Cell[] {
    return ([] as Cell[]).concat(...[...this.sheets.values()].map((sheet) => sheet.cells()));
  }

  #readTables(sheet: Worksheet): void {
    for (const { type, target: part } of this.archive.relationsOf(sheet.part).values()) {
      const root = type === 'table' ? this.archive.optionalXml(part) : undefined;
      if (!root) continue;
      const { displayName: name = '', ref, headerRowCount, totalsRowCount } = root.attributes;
      this.tables.set(name.toUpperCase(), {
        name,
        part,
        area: sheet.areaOf(ref),
        headerRows: Number(headerRowCount ?? 1),
        totalRows: Number(totalsRowCount ?? 0),
        columns: elementsOf(childOf(root, 'tableColumns')).map(({ attributes }) =>
          decoded(attributes.name ?? ''),
        ),
      });
      const filter = childOf(root, 'autoFilter');
      if (childOf(filter, 'filterColumn')) sheet.filtered.push(sheet.areaOf(ref));
    }
  }
}

/** The number formats of cells, and a new style where a cell needs another format. */
class Styles {
  readonly #part: string;
  readonly #formats: string[];

  constructor(private readonly book: Book) {
    this.#part = book.partOf('styles');
    this.#formats = formatsOf(book.archive.optionalXml(this.#part));
  }

  formatAt({ style }: Cell): string {
    return this.#formats[style] ?? 'General';
  }

  /** Gives the cell a style like its own, but with the built-in format `id`. */
  reformat(cell: Cell, id: number, parts: Parts): void {
    const xml = parts.get(this.#part) ?? this.book.textOf(this.#part);
    const [list = '', attributes = '', content = ''] = CELL_STYLES.exec(xml) ?? [];
    const styles = [...content.matchAll(elementPattern('xf', 'g'))];
    const [style, own] = styles[cell.style] ?? [];
    if (!style || !own) return;
    const wanted = style.replace(own, withAttributes(own, { numFmtId: id, applyNumberFormat: 1 }));
    const index = styles.findIndex(([each]) => each === wanted);
    cell.style = index < 0 ? styles.length : index;
    if (index >= 0) return;
    const counted = attributes && withAttributes(attributes, { count: styles.length + 1 });
    const longer = list.replace(attributes, counted).replace(content, () => content + wanted);
    this.book.change(parts, this.#part, () => xml.replace(list, () => longer));
  }
}
