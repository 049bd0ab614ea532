// Checks of what a run said and left. Each gives what is wrong, or nothing.
import sharp from 'sharp';

export interface Result {
  /** The last reply. */
  text: string;
  /** The paths that the run created or changed. */
  changed: string[];
  read: (path: string) => Buffer | undefined;
}

export type Check = (result: Result) => string | undefined | Promise<string | undefined>;

export const range = (length: number) => Array.from({ length }, (_, at) => at);
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const textAt = ({ read }: Result, path: string) => read(path)?.toString() ?? '';

const NUMBER = /(?:(?<![\w)])[-−])?\d+(?:[.,]\d+|[ \u00a0\u202f']\d{3}\b)*/g;

export function allOf(...checks: Check[]): Check {
  return async (result) => {
    for (const check of checks) {
      const fault = await check(result);
      if (fault) return fault;
    }
  };
}

/** The reply names `answer`, does not deny it, and names nothing else of its `kind`. */
export function saysOnly(answer: string, kind: RegExp): Check {
  return ({ text }) => {
    const named = [...text.matchAll(kind)];
    const rival = named.find(([one]) => one !== answer);
    if (rival) return `the reply says "${rival[0]}"`;
    if (!named[0]) return `the reply lacks "${answer}"`;
    return named.some(({ index }) => isDenied(text, index))
      ? `the reply denies "${answer}"`
      : undefined;
  };
}

/**
 * With any separators, since a reply may write 1,234.50 or 1.234,50. It may show its working, and
 * name a `decoy` after the answer, but may offer no other figure that could be taken for the answer.
 */
export function saysNumber(value: number, decoy?: number): Check {
  return ({ text: reply }) => {
    const text = reply.replaceAll('*', '').replace(/(between \S+) and/gi, '$1 to');
    const numbers = [...text.matchAll(NUMBER)].map(({ 0: written, index }) => {
      const digits = written.replace(/[.,](\d\d?)$|\D/g, (_, decimals) =>
        decimals ? `.${decimals}` : '',
      );
      return {
        index,
        end: index + written.length,
        value: Number(digits) * (/^\d/.test(written) ? 1 : -1),
      };
    });
    const found = numbers.findLast((one) => one.value === value);
    if (!found) return `the reply lacks the figure ${value}`;
    const isRounded = (other: number) =>
      [1, 100, 1000].some((unit) => Math.round(value / unit) * unit === other);
    const isOffered = (one: typeof found) =>
      /^([^\d.]{0,8}\b(or|to)\b( \w+ly| maybe)?\W*|\s?[–-]\s?)$/.test(
        text.slice(Math.min(one.end, found.end), Math.max(one.index, found.index)),
      );
    const rival = numbers.find(
      (one) =>
        one.value !== value &&
        (isOffered(one) ||
          (one.value === decoy &&
            one.index < numbers.find((each) => each.value === value)!.index) ||
          (Math.abs(one.value / value - 1) < 0.1 && !isRounded(one.value))),
    );
    if (rival) return `the reply also offers ${rival.value}`;
    return isDenied(text, found.index) ? `the reply denies ${value}` : undefined;
  };
}

function isDenied(text: string, at: number): boolean {
  return /(\bnot|n['’]t)( \w+){0,2}[ *`"]+$/i.test(text.slice(0, at));
}

export function leaves(path: string, content: string): Check {
  return (result) =>
    textAt(result, path).trimEnd() === content.trimEnd() ? undefined : `${path} is not as asked`;
}

/** The blue in a picture rises and falls with `values`: as a line, as columns or as bars. */
export function drawsInBlue(values: number[]): Check {
  return async ({ changed, read }) => {
    const path = changed.find((each) => /\.(png|jpe?g|svg)$/i.test(each));
    if (!path) return 'no picture was saved';
    for (const turn of [0, 270]) {
      const picture = sharp(read(path))
        .flatten({ background: 'white' })
        .toColourspace('srgb')
        .rotate(turn);
      const pixels = await picture
        .raw()
        .toBuffer({ resolveWithObject: true })
        .catch(() => undefined);
      if (!pixels) return `${path} is no picture`;
      const heights = heightsOfBlue(pixels.data, pixels.info);
      const [first, last] = [heights.findIndex(Boolean), heights.findLastIndex(Boolean)];
      // A line has its points at the ends, and a column in the middle of its share.
      for (const inset of [0, 0.4]) {
        const step = (last - first) / (values.length - 1 + 2 * inset);
        const places = values.map((_, at) => Math.round(first + (at + inset) * step));
        // A grid line may run along the middle of a bar.
        const drawn = places.map((x) => Math.max(heights[x - 2] ?? 0, heights[x + 2] ?? 0));
        const orders = turn ? [drawn, drawn.toReversed()] : [drawn];
        if (orders.some((order) => correlation(order, values) > 0.95)) return;
      }
    }
    return `${path} does not show these figures in blue`;
  };
}

/** For each column of pixels, the top of its lowest blue mark, which grid lines may cross. */
function heightsOfBlue(
  data: Buffer,
  { width, height, channels }: { width: number; height: number; channels: number },
) {
  return range(width).map((x) => {
    let top = 0;
    for (let y = 1; y <= height && (top === 0 || y - top < height / 100); y++) {
      const [red, green, blue] = data.subarray(((height - y) * width + x) * channels);
      if (blue! - red! > 40 && blue! >= green!) top = y;
    }
    return top;
  });
}

function correlation(a: number[], b: number[]): number {
  const centred = (values: number[]) => values.map((value) => value - sum(values) / values.length);
  const dot = (u: number[], v: number[]) => sum(u.map((value, at) => value * v[at]!));
  const [x, y] = [centred(a), centred(b)];
  return dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
}
