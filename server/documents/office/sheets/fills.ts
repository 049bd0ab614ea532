// The colours behind cells, where they say something that the text does not.
import { formatColor } from 'numfmt';
import { childOf, elementsOf, find, type Element } from '../xml';
import type { Run } from './runs';

/** Each up to this hue, in degrees. */
const HUES = { red: 15, orange: 40, yellow: 70, green: 170, blue: 255, purple: 300, pink: 340 };
const THEME_ORDER = 'lt1 dk1 lt2 dk2 accent1 accent2 accent3 accent4 accent5 accent6'.split(' ');
/** A file's palette starts 7 places before that of number formats. */
const PALETTE_SHIFT = 7;

/** A `fill` element's colour in words. Nothing for white. */
export function colourOf(
  fill: Element | undefined,
  theme: Element | undefined,
): string | undefined {
  const pattern = childOf(fill, 'patternFill');
  if (pattern?.attributes.patternType === 'none') return undefined;
  const colour = childOf(pattern, 'fgColor') ?? childOf(pattern, 'bgColor') ?? find(fill, 'color');
  const { rgb, indexed, theme: slot, tint = 0 } = colour?.attributes ?? {};
  const [themed] = elementsOf(childOf(find(theme, 'clrScheme'), THEME_ORDER[Number(slot)] ?? ''));
  const listed =
    indexed && formatColor(`[Color${Number(indexed) - PALETTE_SHIFT}]0`, 1, { throws: false });
  const hex = rgb ?? themed?.attributes.lastClr ?? themed?.attributes.val ?? String(listed);
  const [red, green = 0, blue = 0] = (/[\da-f]{6}$/i.exec(hex)?.[0].match(/../g) ?? []).map(
    (pair) => {
      const level = parseInt(pair, 16) / 255;
      return level + Number(tint) * (Number(tint) > 0 ? 1 - level : level);
    },
  );
  if (red === undefined) return undefined;
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (least > 0.98) return undefined;
  if (most - least < 0.05) return most < 0.15 ? 'black' : 'grey';
  const angle = Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue);
  const hue = ((angle * 180) / Math.PI + 360) % 360;
  const [name = 'red'] = Object.entries(HUES).find(([, upTo]) => hue < upTo) ?? [];
  return `${least > 0.6 ? 'light ' : most < 0.55 ? 'dark ' : ''}${name}`;
}

/** Leaves out a colour that is only on headings, on every other row, or behind everything. */
export function meaningful(
  runs: Run<string>[],
  onPlainCells: Set<string | undefined>,
): Run<string>[] {
  if (onPlainCells.size < 2) return [];
  return [...onPlainCells].flatMap((colour) => {
    const own = runs.filter(({ kind }) => kind === colour);
    const isBand = ({ first, last }: Run<string>, at: number): boolean =>
      first.row === last.row && first.row === own[0]!.first.row + 2 * at;
    return own.length > 3 && own.every(isBand) ? [] : own;
  });
}
