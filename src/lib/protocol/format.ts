const UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

/** Decimal units, as phones and file managers show them. */
export function formatBytes(bytes: number): string {
  let value = bytes;
  let unit = 0;
  for (; value >= 999.5 && unit < UNITS.length - 1; unit++) value /= 1000;
  return `${value.toFixed(unit > 0 && value < 9.95 ? 1 : 0)} ${UNITS[unit]}`;
}

export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** A program's name for something, such as `send_draft` or `sendDraft`, as “send draft”. */
export function formatName(name: string): string {
  return `“${name.replace(/(?<=[a-z])(?=[A-Z])|[_-]+/g, ' ').toLowerCase()}”`;
}

export function formatTime(at: number, timeZone?: string): string {
  const day = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const;
  const time = { hour: '2-digit', minute: '2-digit' } as const;
  return new Date(at).toLocaleString('en-GB', { ...day, ...time, timeZone });
}
