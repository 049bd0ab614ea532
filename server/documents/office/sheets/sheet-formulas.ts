import { asTyped } from '../calc/formula';
import { textOf, type Element } from '../xml';
import { filled, fillKeyOf } from './filled-formulas';
import { rangeOf, Runs } from './runs';
import type { Position, Sheet } from './sheet';

interface Original {
  text: string;
  at: Position;
  /** The cells that it fills, if it is an array formula. */
  array?: string;
}

/** The formulas of one sheet, told once for each run of cells that one is filled into. */
export class SheetFormulas {
  readonly #byKey = new Map<string, Original>();
  readonly #shared = new Map<string | undefined, Original>();
  readonly #runs = new Runs<Original>();

  /** These two take a cell's `f` element, and must be called row after row. */
  add(at: Position, element: Element): void {
    const original = this.#originalOf(at, element);
    if (original) this.#runs.add(at, original);
  }

  textAt(at: Position, element: Element): string {
    const original = this.#originalOf(at, element);
    return original ? filled(original.text, original.at, at) : '?';
  }

  remarkOn(sheet: Sheet): void {
    for (const run of this.#runs.list()) {
      const { text, at, array } = run.kind;
      const range = rangeOf(run);
      const extent = array
        ? `, as an array in ${array}`
        : range.includes(':')
          ? `, filled over ${range}`
          : '';
      sheet.remark(run.first, 'Formula', `=${filled(text, at, run.first)}${extent}`);
    }
  }

  #originalOf(at: Position, element: Element): Original | undefined {
    const { t: type, si: id, ref } = element.attributes;
    const text = asTyped(textOf(element)).replace(/^=/, '');
    if (!text) return this.#shared.get(id);
    if (type === 'array') return { text, at, array: ref };
    const key = fillKeyOf(text, at);
    if (!this.#byKey.has(key)) this.#byKey.set(key, { text, at });
    if (id) this.#shared.set(id, this.#byKey.get(key)!);
    return this.#byKey.get(key);
  }
}
