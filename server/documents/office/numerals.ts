const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const ORDINAL_ENDINGS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
const LARGEST_SPELT = 4000;

/** A list's number in one of HTML's styles (1, a, A, i, I), or as 01, 1st, ① or 一. */
export function numeralOf(count: number, style: string): string {
  if (style === '01') return String(count).padStart(2, '0');
  if (count < 1 || count > LARGEST_SPELT) return String(count);
  switch (style) {
    case 'A':
    case 'I':
      return numeralOf(count, style.toLowerCase()).toUpperCase();
    case 'a':
      return String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));
    case 'i': {
      const [letters, value] = ROMAN.find(([, worth]) => worth <= count)!;
      return count > value ? letters + numeralOf(count - value, 'i') : letters;
    }
    case '1st':
      return (
        count + ORDINAL_ENDINGS[new Intl.PluralRules('en', { type: 'ordinal' }).select(count)]!
      );
    case '①':
      return count <= 20 ? String.fromCharCode(0x245f + count) : String(count);
    case '一': {
      if (count > 99) return String(count);
      const digit = (value: number): string => ' 一二三四五六七八九'[value]!.trim();
      const tens = Math.floor(count / 10);
      return (tens > 1 ? digit(tens) : '') + (tens ? '十' : '') + digit(count % 10);
    }
    default:
      return String(count);
  }
}

/** Counts one item at `depth`, which restarts the levels below it, and gives every level's count. */
export function advance(
  counts: number[],
  depth: number,
  startOf: (depth: number) => number,
): number[] {
  for (let level = 0; level < depth; level++) counts[level] ??= startOf(level);
  const last = counts[depth];
  counts.length = depth;
  counts.push(last === undefined ? startOf(depth) : last + 1);
  return counts;
}
