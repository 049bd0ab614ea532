import { advance, numeralOf } from '../numerals';
import { inFont } from '../symbols';
import { childOf, elementsOf, find, indexBy, switchOf, valueOf, type Element } from '../xml';
import type { NamedStyle, Styles } from './styles';

const NUMERALS: Record<string, string> = {
  lowerLetter: 'a',
  upperLetter: 'A',
  lowerRoman: 'i',
  upperRoman: 'I',
  decimalZero: '01',
  ordinal: '1st',
  ordinalText: '1st',
  decimalEnclosedCircle: '①',
  decimalEnclosedCircleChinese: '①',
  chineseCounting: '一',
  chineseCountingThousand: '一',
  japaneseCounting: '一',
  taiwaneseCountingThousand: '一',
};
const LEVELS = 9;

interface List {
  levels: (Element | undefined)[];
  /** Shared by the lists of one definition, which carry on from one another. */
  counts: number[];
  /** The levels that this list starts afresh, until it first uses them. */
  restarts: Map<number, number>;
}

/** Word stores no clause numbers. It counts them as it goes, and so does this. */
export class Numbering {
  readonly #lists = new Map<string | undefined, List>();

  constructor(root: Element | undefined, styles: Styles) {
    const definitions = indexBy(elementsOf(root, 'abstractNum'), 'abstractNumId');
    const lists = indexBy(elementsOf(root, 'num'), 'numId');
    const definitionOf = (list?: Element) => definitions.get(valueOf(list, 'abstractNumId'));
    const counts = new Map<Element | undefined, number[]>();
    for (const [id, list] of lists) {
      const link = valueOf(definitionOf(list), 'numStyleLink');
      const definition = definitionOf(link ? lists.get(styles.get(link).listId) : list);
      if (!counts.has(definition)) counts.set(definition, []);
      const defined = indexBy(elementsOf(definition, 'lvl'), 'ilvl');
      const overrides = indexBy(elementsOf(list, 'lvlOverride'), 'ilvl');
      const restarts = new Map<number, number>();
      const levels = Array.from({ length: LEVELS }, (_, depth) => {
        const override = overrides.get(String(depth));
        const start = valueOf(override, 'startOverride');
        if (start) restarts.set(depth, Number(start));
        return childOf(override, 'lvl') ?? defined.get(String(depth));
      });
      this.#lists.set(id, { levels, counts: counts.get(definition)!, restarts });
    }
  }

  /** Counts a paragraph, if it is in a list. One that does not count gets its label all the same. */
  next(paragraph: NamedStyle, counts = true): { depth: number; label: string } | undefined {
    const { id, listId, listLevel } = paragraph;
    if (!listId || listId === '0') return undefined;
    const list = this.#lists.get(listId);
    const linked = (): number =>
      list?.levels.findIndex((level) => id && valueOf(level, 'pStyle') === id) ?? 0;
    const depth = Math.min(Math.max(Number(listLevel ?? linked()) || 0, 0), LEVELS - 1);
    const level = list?.levels[depth];
    if (!list || !level) return { depth, label: '' };
    const numbers = counts ? this.#count(list, depth) : this.#count(structuredClone(list), depth);
    const pattern = valueOf(level, 'lvlText') ?? `%${depth + 1}.`;
    if (formatOf(level) === 'bullet') {
      const bullet = inFont(pattern, find(level, 'rFonts')?.attributes.ascii);
      return { depth, label: /^[☐☑☒✓✔✗]$/.test(bullet) ? bullet : '' };
    }
    const label = pattern.replace(/%(\d)/g, (_, digit: string) => {
      const format = formatOf(list.levels[Number(digit) - 1]);
      if (format === 'none') return '';
      const style = switchOf(level, 'isLgl') ? undefined : NUMERALS[format];
      return numeralOf(numbers[Number(digit) - 1] ?? 1, style ?? '1');
    });
    return label.trim() ? { depth, label: label.trim() } : undefined;
  }

  #count({ levels, counts, restarts }: List, depth: number): number[] {
    const before = [...counts];
    advance(counts, depth, (at) => restarts.get(at) ?? Number(valueOf(levels[at], 'start') ?? 0));
    counts[depth] = restarts.get(depth) ?? counts[depth]!;
    for (let at = 0; at <= depth; at++) restarts.delete(at);
    // A level may carry on past those above it, as paragraphs numbered through a whole report do.
    for (let at = depth + 1; at < before.length; at++) {
      if (Number(valueOf(levels[at], 'lvlRestart') ?? at) <= depth) counts[at] = before[at]!;
    }
    return counts;
  }
}

function formatOf(level: Element | undefined): string {
  const format = find(level, 'numFmt')?.attributes;
  return (format?.format ? 'decimalZero' : format?.val) ?? 'decimal';
}
