// DOC and RTF are flat runs of text with marks that end paragraphs, cells and rows. This nests them.
import { elementOf, settingsOf, type Element } from '../xml';

/** Settings under their names in WordprocessingML. */
export interface RunFormat {
  b?: boolean;
  i?: boolean;
  strike?: boolean;
  vanish?: boolean;
  vertAlign?: string;
  rStyle?: string;
  family?: string;
  ins?: boolean;
  del?: boolean;
  insertedBy?: string;
  deletedBy?: string;
}

export interface ParagraphFormat {
  pStyle?: string;
  outlineLvl?: number;
  numId?: number;
  ilvl?: number;
  /** A list item's label, where the file holds it ready made. */
  label?: string;
  /** How many tables the paragraph is within. */
  nesting?: number;
}

export interface CellFormat {
  /** In twentieths of a point. */
  right: number;
  /** Whether it carries on the cell above or the one to its left. */
  vMerge?: boolean;
  hMerge?: boolean;
}

export interface RowFormat {
  left: number;
  cells: CellFormat[];
}

/** The content of the story itself, or of a table in it. */
interface Level {
  blocks: Element[];
  cells: Element[][];
  rows: (RowFormat & { contents: Element[][] })[];
}

/** Edges closer than this are the same line of the table's grid. */
const EDGE_TOLERANCE = 100;

export function runSettingsOf({
  b,
  i,
  strike,
  vanish,
  vertAlign,
  rStyle,
  family,
}: RunFormat): Element {
  const settings = settingsOf('rPr', { b, i, strike, vanish, vertAlign, rStyle });
  if (family) settings.children.push(elementOf('rFonts', { ascii: family }));
  return settings;
}

export function paragraphSettingsOf({ pStyle, outlineLvl, numId, ilvl }: ParagraphFormat): Element {
  const settings = settingsOf('pPr', { pStyle, outlineLvl });
  settings.children.push(settingsOf('numPr', { numId, ilvl }));
  return settings;
}

export class StoryBuilder {
  readonly #levels: Level[] = [{ blocks: [], cells: [], rows: [] }];
  #runs: Element[] = [];

  add(content: string | Element, format: RunFormat): void {
    const child = typeof content === 'string' ? elementOf('t', {}, [content]) : content;
    const run = elementOf('r', {}, [runSettingsOf(format), child]);
    if (format.del) this.#runs.push(elementOf('del', { author: format.deletedBy }, [run]));
    else if (format.ins) this.#runs.push(elementOf('ins', { author: format.insertedBy }, [run]));
    else this.#runs.push(run);
  }

  endParagraph(format: ParagraphFormat): void {
    const attributes = { label: format.label, depth: String(format.ilvl ?? 0) };
    const paragraph = elementOf('p', attributes, [paragraphSettingsOf(format), ...this.#runs]);
    this.#levelAt(format.nesting ?? 0).blocks.push(paragraph);
    this.#runs = [];
  }

  endCell(format: ParagraphFormat): void {
    const nesting = format.nesting || 1;
    this.endParagraph({ ...format, nesting });
    const level = this.#levelAt(nesting);
    level.cells.push(level.blocks.splice(0));
  }

  endRow(nesting: number, format: RowFormat): void {
    const level = this.#levelAt(nesting || 1);
    level.rows.push({ ...format, contents: level.cells.splice(0) });
  }

  finish(name = 'body', attributes: Element['attributes'] = {}): Element {
    if (this.#runs.length > 0) this.endParagraph({});
    return elementOf(name, attributes, this.#levelAt(0).blocks);
  }

  /** Ends the tables that are nested deeper. */
  #levelAt(nesting: number): Level {
    const depth = Math.max(0, Math.min(nesting, 20));
    while (this.#levels.length <= depth) this.#levels.push({ blocks: [], cells: [], rows: [] });
    while (this.#levels.length > depth + 1) {
      const { blocks, cells, rows } = this.#levels.pop()!;
      const outer = this.#levels.at(-1)!;
      outer.blocks = outer.blocks.concat(tableOf(rows), cells.flat(), blocks);
    }
    return this.#levels[depth]!;
  }
}

/** A cell that spans columns is only wider than the others, so the grid comes from their edges. */
function tableOf(rows: Level['rows']): Element {
  const all = [
    ...new Set(rows.flatMap(({ left, cells }) => [left, ...cells.map(({ right }) => right)])),
  ];
  const edges = all
    .sort((a, b) => a - b)
    .filter((edge, at) => at === 0 || edge - all[at - 1]! > EDGE_TOLERANCE);
  const columnAt = (edge: number): number => edges.findLastIndex((line) => line <= edge);
  const elements = rows.map(({ left, cells, contents }) => {
    const gridBefore = columnAt(left);
    const children = contents.map((blocks, at) => {
      const { right, vMerge, hMerge } = cells[at] ?? {};
      const gridSpan =
        right === undefined ? 1 : columnAt(right) - columnAt(cells[at - 1]?.right ?? left);
      const settings = { gridSpan, vMerge: vMerge || undefined, hMerge: hMerge || undefined };
      return elementOf('tc', {}, [settingsOf('tcPr', settings), ...blocks]);
    });
    return elementOf('tr', {}, [settingsOf('trPr', { gridBefore }), ...children]);
  });
  return elementOf('tbl', {}, elements);
}
