// Most browsers also claim to be the ones listed after them.
const BROWSERS = { Edge: /Edg/, Firefox: /Firefox|FxiOS/, Chrome: /Chrom|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
};

/** Enough for the owner to tell their devices apart, such as "Chrome on Android". */
export function deviceName(userAgent = ''): string {
  const pick = (table: Record<string, RegExp>): string | undefined =>
    Object.entries(table).find(([, pattern]) => pattern.test(userAgent))?.[0];
  return [pick(BROWSERS), pick(SYSTEMS)].filter(Boolean).join(' on ') || 'Unknown device';
}
