// The times that the form can say without cron.

/** Each one's cron, where `m` and `h` stand for the time, `w` for a weekday and `d` for a date. */
const PATTERNS = {
  'Every day': 'm h * * *',
  'Monday to Friday': 'm h * * 1-5',
  'Every week': 'm h * * w',
  'Every month': 'm h d * *',
  'Every hour': '0 * * * *',
};
/** Later dates would pass over the months that lack them. */
const PARTS = { m: '\\d\\d?', h: '\\d\\d?', w: '[0-6]', d: '[1-9]|1\\d|2[0-8]|L' };

export const OTHER = 'Another pattern';
export const REPEATS = [...Object.keys(PATTERNS), OTHER];

export interface Schedule {
  repeat: string;
  /** As `09:00`. */
  time: string;
  weekday: string;
  date: string;
  /** For `OTHER`. */
  cron: string;
}

export function scheduleOf(cron = '0 9 * * 1'): Schedule {
  const fits = Object.entries(PATTERNS).flatMap(([repeat, pattern]) => {
    const source = pattern
      .replaceAll('*', '\\*')
      .replace(/[mhwd]/g, (part) => `(?<${part}>${PARTS[part as keyof typeof PARTS]})`);
    const match = new RegExp(`^${source}$`).exec(cron);
    return match ? { repeat, ...match.groups } : [];
  });
  const {
    repeat = OTHER,
    m = '0',
    h = '9',
    w = '1',
    d = '1',
  }: Record<string, string> = fits[0] ?? {};
  return { repeat, time: `${h.padStart(2, '0')}:${m.padStart(2, '0')}`, weekday: w, date: d, cron };
}

export function cronOf({ repeat, time, weekday: w, date: d, cron }: Schedule): string {
  const [h, m] = time.split(':').map(Number);
  const parts: Record<string, unknown> = { m, h, w, d };
  const pattern = (PATTERNS as Partial<Record<string, string>>)[repeat];
  return pattern?.replace(/[mhwd]/g, (part) => String(parts[part])) ?? cron;
}
