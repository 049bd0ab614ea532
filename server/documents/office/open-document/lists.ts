import { advance, numeralOf } from '../numerals';
import { elementsOf, type Element } from '../xml';

/** Counts the items of one list, or the headings, and gives the label that each shows. */
export class Counter {
  readonly #counts: number[] = [];

  next(style: Element | undefined, depth: number, restartAt?: string): string {
    const levelAt = (at: number): Element['attributes'] =>
      elementsOf(style).find(({ attributes }) => Number(attributes.level) === at + 1)?.attributes ??
      {};
    advance(this.#counts, depth, (at) => Number(levelAt(at)['start-value'] ?? 1));
    if (restartAt) this.#counts[depth] = Number(restartAt);
    const level = levelAt(depth);
    const bullet = level['bullet-char'];
    if (bullet) return /^[☐☑☒✓✔✗]$/.test(bullet) ? bullet : '';
    if (!level['num-format']) return '';
    const numerals = this.#counts.map((count, at) => {
      const format = levelAt(at)['num-format'];
      return format ? numeralOf(count, format.split(',')[0]!) : '';
    });
    // LibreOffice's own pattern, for labels such as "1-a" that the standard cannot describe.
    const pattern = level['num-list-format'];
    if (pattern)
      return pattern.replace(/%(\d+)%/g, (_, at) => numerals[Number(at) - 1] ?? '').trim();
    const shown = numerals.slice(-Number(level['display-levels'] ?? 1)).filter(Boolean);
    return `${level['num-prefix'] ?? ''}${shown.join('.')}${level['num-suffix'] ?? ''}`.trim();
  }
}
