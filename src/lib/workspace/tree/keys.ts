// The keyboard of an ARIA tree.
import { nameKey } from '#protocol/names';
import type { Row } from './rows';

export type Command = { goTo: number } | 'activate' | 'rename' | 'delete';

const PAGE_ROWS = 15;
const TYPING_PAUSE_MS = 700;

export function commandFor(key: string, rows: readonly Row[], index: number): Command | undefined {
  const row = rows[index];
  if (!row) return undefined;
  const goTo = (target: number): Command => ({
    goTo: Math.max(0, Math.min(rows.length - 1, target)),
  });
  switch (key) {
    case 'ArrowDown':
      return goTo(index + 1);
    case 'ArrowUp':
      return goTo(index - 1);
    case 'PageDown':
      return goTo(index + PAGE_ROWS);
    case 'PageUp':
      return goTo(index - PAGE_ROWS);
    case 'Home':
      return goTo(0);
    case 'End':
      return goTo(rows.length);
    case 'ArrowRight':
      if (row.isExpanded === false) return 'activate';
      return goTo((rows[index + 1]?.level ?? 0) > row.level ? index + 1 : index);
    case 'ArrowLeft': {
      if (row.isExpanded) return 'activate';
      const parent = rows.findLastIndex(({ level }, other) => other < index && level < row.level);
      return goTo(parent < 0 ? index : parent);
    }
    case 'Enter':
    case ' ':
      return 'activate';
    case 'F2':
      return 'rename';
    case 'Delete':
    case 'Backspace':
      return 'delete';
  }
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
