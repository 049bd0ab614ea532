// The number formats of cells, and a new style where a cell needs another format.
import { formatsOf } from '../sheets/cell-text';
import type { Book, Parts } from './book';
import type { Cell } from './cells';
import { elementPattern, withAttributes } from './sheet-xml';

const LIST = elementPattern('cellXfs');
const byBook = new WeakMap<Book, Styles>();

export class Styles {
  readonly part: string;
  readonly #formats: string[];

  private constructor(private readonly book: Book) {
    this.part = book.partOf('styles');
    this.#formats = formatsOf(book.archive.optionalXml(this.part));
  }

  static of(book: Book): Styles {
    if (!byBook.has(book)) byBook.set(book, new Styles(book));
    return byBook.get(book)!;
  }

  formatAt({ style }: Cell): string {
    return this.#formats[style] ?? 'General';
  }

  /** Gives the cell a style like its own, but with the built-in format `id`. */
  reformat(cell: Cell, id: number, parts: Parts): void {
    const xml = parts.get(this.part) ?? this.book.textOf(this.part);
    const [list = '', attributes = '', content = ''] = LIST.exec(xml) ?? [];
    const styles = [...content.matchAll(elementPattern('xf', 'g'))];
    const [style, own] = styles[cell.style] ?? [];
    if (!style || !own) return;
    const wanted = style.replace(own, withAttributes(own, { numFmtId: id, applyNumberFormat: 1 }));
    const index = styles.findIndex(([each]) => each === wanted);
    cell.style = index < 0 ? styles.length : index;
    if (index >= 0) return;
    const counted = attributes && withAttributes(attributes, { count: styles.length + 1 });
    const longer = list.replace(attributes, counted).replace(content, () => content + wanted);
    this.book.change(parts, this.part, () => xml.replace(list, () => longer));
  }
}
