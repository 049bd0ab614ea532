import type { Looks } from './looks';

export interface Inventory {
  /** By the name of one such thing. Absent if the file could not be gone through. */
  counts?: Record<string, number>;
  /** Why its program would refuse it, or offer to repair it. */
  faults: string[];
  looks?: Looks;
}

export interface Losses {
  /** Such as "all 5 sparklines" and "1 of 3 charts". */
  dropped: string[];
  /** Why it does not open. */
  fault?: string;
}

/** A fault that the file had before is no loss, and Office may well put up with it. */
export function lossesBetween(before: Inventory | undefined, after: Inventory): Losses {
  const fault = after.faults.find((one) => !before?.faults.includes(one));
  const { counts } = after;
  if (fault || !counts) return { dropped: [], fault };
  const dropped = Object.entries(before?.counts ?? {}).flatMap(([thing, had]) => {
    const lost = had - (counts[thing] ?? 0);
    if (lost <= 0) return [];
    if (had === 1) return `its ${thing}`;
    if (had === 2 && lost === 2) return `both ${pluralOf(thing)}`;
    const share = lost === had ? 'all' : `${lost.toLocaleString('en')} of`;
    return `${share} ${had.toLocaleString('en')} ${pluralOf(thing)}`;
  });
  return { dropped };
}

function pluralOf(thing: string): string {
  const [head = '', ...rest] = thing.split(/(?= (?:in|to|of) )/);
  return (
    head
      .split(' or ')
      .map((noun) => noun + (noun.endsWith('x') ? 'es' : 's'))
      .join(' or ') + rest.join('')
  );
}
