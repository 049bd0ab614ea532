// A workbook as the calculation sees it: cells, names and tables, with no styles.
import type { Archive } from '../archive';
import { cornersOf, decoded, type Position } from '../sheets/sheet';
import { childOf, elementsOf, isTrue, textOf } from '../xml';
import type { Formula } from './formula';
import { readCells, stringsOf } from './sheet-xml';
import type { Scalar, Unknown } from './values';

export interface Cell extends Position {
  sheet: Worksheet;
  value: Scalar | Unknown;
  /** What the file holds. Nothing for a formula that was never calculated. */
  stored: Scalar | undefined;
  /** What the version before held for the same formula. */
  former?: Scalar;
  formula?: Formula;
  /** The cells that an array formula fills. One that spills takes as many as it needs. */
  array?: { height: number; width: number; spills: boolean };
  /** The array formula that fills this cell. */
  anchor?: Cell;
  /** The id of a formula that the file stores once for several cells. */
  sharedId?: string;
  state?: 'due' | 'busy';
  /** Its formula or format must be written, and not only its value. */
  isEdited?: boolean;
  style: number;
}

export class Worksheet {
  readonly rows: (Cell | undefined)[][] = [];
  readonly hiddenRows = new Set<number>();
  /** For cells that are not in the file yet. */
  readonly styles = { rows: [] as number[], columns: [] as number[] };
  readonly merged: Area[] = [];
  /** The rows that a filter may hide. */
  readonly filtered: Area[] = [];

  constructor(
    readonly name: string,
    readonly part: string,
    readonly xml: string,
  ) {}

  at(row: number, column: number): Cell | undefined {
    return this.rows[row]?.[column];
  }

  ensure(row: number, column: number): Cell {
    const cells = (this.rows[row] ??= []);
    const style = this.styles.rows[row] ?? this.styles.columns[column] ?? 0;
    return (cells[column] ??= { sheet: this, row, column, style, value: null, stored: null });
  }

  /** Row after row. */
  cells(): Cell[] {
    const all: Cell[] = [];
    this.rows.forEach((cells) => cells.forEach((cell) => all.push(cell!)));
    return all;
  }

  areaOf(range: string | undefined): Area {
    const [first, last] = cornersOf(range);
    const [height, width] = [last.row - first.row + 1, last.column - first.column + 1];
    return new Area(this, first.row, first.column, height, width);
  }
}

export class Area {
  constructor(
    readonly sheet: Worksheet,
    readonly row: number,
    readonly column: number,
    readonly height: number,
    readonly width: number,
  ) {}

  holds({ sheet, row, column }: Position & { sheet: Worksheet }): boolean {
    const [down, across] = [row - this.row, column - this.column];
    const isInside = down >= 0 && down < this.height && across >= 0 && across < this.width;
    return isInside && sheet === this.sheet;
  }

  toString(): string {
    return `${this.row},${this.column},${this.height},${this.width},${this.sheet.name}`;
  }
}

/** The cells that a formula fills. */
export function areaOf({ sheet, row, column, array }: Cell): Area {
  return new Area(sheet, row, column, array?.height ?? 1, array?.width ?? 1);
}

export interface Table {
  name: string;
  part: string;
  area: Area;
  headerRows: number;
  totalRows: number;
  columns: string[];
}

/** The main part of a package that is a workbook in XML. */
export function workbookPartOf(archive: Archive): string | undefined {
  const part = archive.relationsOf('').targetOf('officeDocument') ?? 'xl/workbook.xml';
  return /(^xl\/|workbook).*\.xml$/.test(part) && archive.has(part) ? part : undefined;
}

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

  /** A part that the workbook has one of, such as its styles. */
  partOf(type: string): string {
    const { archive, part } = this;
    return archive.relationsOf(part).targetOf(type) ?? archive.resolve(part, `${type}.xml`);
  }

  /** Empty if there is no such part. */
  textOf(part: string): string {
    return this.archive.has(part) ? this.archive.read(part).toString() : '';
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
