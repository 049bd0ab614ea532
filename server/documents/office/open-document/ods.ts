import { escapeCell } from '#protocol/sheet-rows';
import { scriptOf, type Block } from '../markdown';
import { tooLarge } from '../refusals';
import { fromIso, uncalculated, withDigits } from '../sheets/cell-text';
import { ValuesAsText } from '../sheets/runs';
import { MOST_COLUMNS, MOST_ROWS, Sheet, type Position } from '../sheets/sheet';
import { childOf, elementsOf, findAll, textOf, type Element, type Node, type Takers } from '../xml';
import type { Styles } from './styles';
import type { Text } from './text';

/** A few bytes can repeat one cell over a whole sheet, which has 17 billion. */
const MOST_REPEATED_CELLS = 5_000_000;

/** Reads each row as the parser ends it, so that a large sheet is never held as a tree. */
export class Spreadsheet {
  readonly blocks: Block[] = [];
  readonly takers: Takers = {
    'table-row': (row) => this.#readRow(row),
    table: (table) => this.#endSheet(table),
  };
  #sheet = new Sheet();
  #texts = new ValuesAsText();
  #row = 0;
  #repeatedCells = 0;

  constructor(
    private readonly styles: Styles,
    private readonly text: Text,
  ) {}

  #endSheet(table: Element): void {
    const { name = '', 'style-name': style } = table.attributes;
    let column = 0;
    for (const { attributes } of findAll(table, 'table-column')) {
      const end = Math.min(column + countOf(attributes['number-columns-repeated']), MOST_COLUMNS);
      for (; column < end; column++)
        if (isHidden(attributes)) this.#sheet.hiddenColumns.add(column);
    }
    this.#sheet.extras.push(...this.text.blocks(table));
    const isShown = this.styles.setting(style, 'table', 'display') !== 'false';
    this.#texts.remarkOn(this.#sheet);
    this.blocks.push(...this.#sheet.toBlocks(name, !isShown));
    [this.#sheet, this.#texts] = [new Sheet(), new ValuesAsText()];
    this.#row = 0;
  }

  #readRow(row: Element): void {
    const height = countOf(row.attributes['number-rows-repeated']);
    let column = 0;
    for (const cell of elementsOf(row)) {
      const width = countOf(cell.attributes['number-columns-repeated']);
      if (cell.children.length > 0 || cell.attributes['value-type'] || cell.attributes.formula) {
        if ((this.#repeatedCells += height * width - 1) > MOST_REPEATED_CELLS) {
          throw tooLarge(`it repeats more than ${MOST_REPEATED_CELLS.toLocaleString('en')} cells`);
        }
        for (let down = 0; down < height; down++) {
          for (let across = 0; across < width; across++) {
            this.#readCell(cell, { row: this.#row + down, column: column + across });
          }
        }
      }
      column += width;
    }
    if (isHidden(row.attributes)) {
      const end = Math.min(this.#row + height, MOST_ROWS);
      for (let at = this.#row; at < end; at++) this.#sheet.hiddenRows.add(at);
    }
    this.#row += height;
  }

  #readCell(cell: Element, at: Position): void {
    const { attributes } = cell;
    const sheet = this.#sheet;
    const value = valueOf(cell, this.#shownOf(cell));
    sheet.append(at.row, at.column, value);
    if (attributes['value-type'] === 'string' && !attributes.formula) this.#texts.add(at, value);
    if (value && this.styles.font(attributes['style-name']).strike)
      sheet.remark(at, 'Style', 'struck out');
    for (const child of elementsOf(cell)) {
      if (child.name === 'p') {
        for (const link of findAll(child, 'a'))
          sheet.remark(at, 'Link', link.attributes.href ?? '');
      } else if (child.name === 'annotation') {
        sheet.note(at, textOf(childOf(child, 'creator')), this.#shownOf(child));
      } else sheet.extras.push(...this.text.block(child));
    }
    const down = countOf(attributes['number-rows-spanned']) - 1;
    const across = countOf(attributes['number-columns-spanned']) - 1;
    if (down || across) sheet.merge(at, { row: at.row + down, column: at.column + across });
  }

  #shownOf(parent: Element): string {
    return elementsOf(parent, 'p')
      .map((paragraph) => this.#plain(paragraph))
      .join('\n');
  }

  #plain(node: Node): string {
    if (typeof node === 'string') return node;
    if (node.name === 's' || node.name === 'tab') return ' ';
    if (node.name === 'line-break') return '\n';
    const text = node.children.map((child) => this.#plain(child)).join('');
    if (node.name !== 'span') return text;
    const { strike, script } = this.styles.font(node.attributes['style-name']);
    const shifted = script ? scriptOf(text, script) : text;
    return strike ? `~~${shifted}~~` : shifted;
  }
}

function valueOf(cell: Element, shown: string): string {
  const { attributes } = cell;
  const { value, formula, 'value-type': type } = attributes;
  const iso = attributes['date-value'] ?? attributes['time-value'];
  if (iso) return escapeCell(fromIso(iso));
  if (value && /^(TRUE|FALSE)$/.test(shown)) return shown;
  if (value && type !== 'error' && type !== 'string')
    return withDigits(shown.trim(), Number(value));
  if (attributes['boolean-value']) return attributes['boolean-value'].toUpperCase();
  if (formula && !type && !childOf(cell, 'p')) {
    return uncalculated(formula.replace(/^\w+:/, '').replace(/\[\.?|\]|(?<=:)\./g, ''));
  }
  return escapeCell(shown || (attributes['string-value'] ?? ''));
}

function countOf(count: string | undefined): number {
  return count ? Math.max(Number(count) || 1, 1) : 1;
}

function isHidden({ visibility = 'visible' }: Element['attributes']): boolean {
  return visibility !== 'visible';
}
