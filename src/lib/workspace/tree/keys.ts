// The keyboard of an ARIA tree.
import { nameKey } from '#protocol/names';
import type { Row } from './rows';

export type Command = { goTo: number } | 'activate' | 'rename' | 'delete';

const PAGE_ROWS = 15;
const TYPING_PAUSE_MS = 700;

export function commandFor(key: string, rows: readonly Row[], index: number): Command | undefined {
  const row = rows[index];
  if (!row) return undefined;
  const isDeeper = (rows[index + 1]?.level ?? 0) > row.level;
  const parent = rows.findLastIndex(({ level }, other) => other < index && level < row.level);
  const meanings: Partial<Record<string, Command | number>> = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    PageDown: index + PAGE_ROWS,
    PageUp: index - PAGE_ROWS,
    Home: 0,
    End: rows.length,
    ArrowRight: row.isExpanded === false ? 'activate' : isDeeper ? index + 1 : index,
    ArrowLeft: row.isExpanded ? 'activate' : parent < 0 ? index : parent,
    Enter: 'activate',
    ' ': 'activate',
    F2: 'rename',
    Delete: 'delete',
    Backspace: 'delete',
  };
  const meaning = meanings[key];
  if (typeof meaning !== 'number') return meaning;
  return { goTo: Math.max(0, Math.min(rows.length - 1, meaning)) };
}

/** Finds the next row whose name starts with the letters just typed. */
export class Typeahead {
  #typed = '';
  #lastAt = 0;

  commandFor(event: KeyboardEvent, rows: readonly Row[], index: number): Command | undefined {
    if (event.key.length > 1) return undefined;
    const isContinued = event.timeStamp - this.#lastAt < TYPING_PAUSE_MS;
    this.#typed = (isContinued ? this.#typed : '') + nameKey(event.key);
    this.#lastAt = event.timeStamp;
    const start = isContinued ? index : index + 1;
    for (let step = 0; step < rows.length; step++) {
      const goTo = (start + step) % rows.length;
      if (nameKey(rows[goTo]?.item.name ?? '').startsWith(this.#typed)) return { goTo };
    }
  }
}
