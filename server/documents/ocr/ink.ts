// From a scan or a photo to level black print on white, of one size, and the blots that it is made of.
import sharp, { type Sharp } from 'sharp';
import { boxAround, heightOf, median, widthOf, type Box } from '../layout/rows';

/** One byte a pixel. */
export interface Grey {
  pixels: Buffer;
  width: number;
  height: number;
}

/** A piece of ink in one row of pixels. */
type Run = Box;

/** Ink that hangs together. */
export interface Blot extends Box {
  runs: Run[];
}

/** The height in pixels that a page's usual letter is brought to. */
export const LETTER = 24;
const MOST_PIXELS = 16e6;
const INK = 200;
const SAME_SHADE = 12;
const OTHER_SHADE = 70;
const STEEPEST_SLOPE = 0.25;

export function sharpOf({ pixels, width, height }: Grey): Sharp {
  return sharp(pixels, { raw: { width, height, channels: 1 } });
}

export async function greyOf(image: Sharp): Promise<Grey> {
  const { data, info } = await image
    .toColourspace('b-w')
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { pixels: data, width: info.width, height: info.height };
}

export async function printOf(picture: Grey): Promise<Grey> {
  const { width, height } = picture;
  const blots = blotsOf(runsOf(await withoutGround(picture, Math.max(width, height) / 30)));
  const letters = blots.filter((blot) => heightOf(blot) > 5 && widthOf(blot) < 3 * heightOf(blot));
  // Each counts by its height, or specks would outvote the letters.
  const heights = letters.flatMap((blot) =>
    Array<number>(Math.min(heightOf(blot), 30)).fill(heightOf(blot)),
  );
  const scale = Math.min(
    LETTER / (median(heights) || LETTER),
    Math.sqrt(MOST_PIXELS / width / height),
  );
  const [across, down] = [width, height].map((side) => Math.ceil(side * scale));
  const sized = await greyOf(sharpOf(picture).resize(across, down, { fit: 'fill' }));
  const print = await withoutGround(sized, 2.5 * LETTER);
  const degrees = (Math.atan(slopeOf(letters, LETTER / scale)) * 180) / Math.PI;
  return degrees ? greyOf(sharpOf(print).rotate(-degrees, { background: 'white' })) : print;
}

/**
 * Takes out shadows and shaded cells, and turns light print on a dark ground over. A dark bar
 * swallows the rules around it, so its outline is drawn in their place.
 */
async function withoutGround(picture: Grey, reach: number): Promise<Grey> {
  const { width, height } = picture;
  const [across, down] = [width, height].map((side) => Math.max(9, Math.ceil((9 * side) / reach)));
  const small = await greyOf(
    sharpOf(picture).resize(across, down, { fit: 'fill', kernel: 'nearest' }),
  );
  const usual = await greyOf(sharpOf(small).median(9));
  const ground = await greyOf(
    sharpOf(usual).resize(width, height, { fit: 'fill', kernel: 'linear' }),
  );
  spreadGround(ground.pixels, picture);
  const pixels = Buffer.alloc(width * height);
  const [shades, grounds, count] = [picture.pixels, ground.pixels, pixels.length];
  const isEdge = (at: number, step: number): boolean =>
    at >= 6 * step &&
    at + 6 * step < count &&
    Math.abs(grounds[at - 6 * step]! - grounds[at + 6 * step]!) > OTHER_SHADE &&
    Math.abs(shades[at - step]! - shades[at + step]!) > OTHER_SHADE;
  for (let at = 0; at < count; at++) {
    const own = shades[at]!;
    const around = grounds[at]!;
    if (isEdge(at, 1) || isEdge(at, width)) pixels[at] = 0;
    else if (Math.abs(own - around) <= SAME_SHADE) pixels[at] = 255;
    else if (own < around) pixels[at] = 255 - (255 * (around - own)) / Math.max(around, 80);
    else pixels[at] = around < 180 ? (255 * (255 - own)) / (255 - around) : 255;
  }
  return darkened({ pixels, width, height });
}

/** A median rounds off a shaded cell's edges, so each ground is spread over what it touches of its shade. */
function spreadGround(ground: Buffer, { pixels, width }: Grey): void {
  const isOn = (at: number, shade: number): boolean => Math.abs(pixels[at]! - shade) <= SAME_SHADE;
  for (const step of [1, -1]) {
    const start = step > 0 ? width : pixels.length - width - 1;
    for (let at = start; at >= 0 && at < pixels.length; at += step) {
      if (isOn(at, ground[at]!)) continue;
      const [beside, over] = [at - step, at - step * width];
      if (isOn(at, ground[beside]!) && isOn(beside, ground[beside]!)) ground[at] = ground[beside]!;
      else if (isOn(at, ground[over]!) && isOn(over, ground[over]!)) ground[at] = ground[over]!;
    }
  }
}

/** Faded print would else not count as ink. */
function darkened(print: Grey): Promise<Grey> {
  const shades: number[] = [];
  for (let at = 0; at < print.pixels.length; at += 17) {
    if (print.pixels[at]! < 230) shades.push(255 - print.pixels[at]!);
  }
  const dark = Uint8Array.from(shades).sort()[Math.floor(shades.length * 0.8)] ?? 255;
  const gain = Math.min(2, Math.max(1, 150 / dark));
  return greyOf(sharpOf(print).linear(gain, 255 * (1 - gain)));
}

/** That along which the letters' feet fall into the fewest lines. */
function slopeOf(letters: Box[], size: number): number {
  let best = { slope: 0, score: 0 };
  for (let step = 0; step * 0.001 < STEEPEST_SLOPE; step++) {
    const slope = (step % 2 ? -0.002 : 0.002) * Math.ceil(step / 2);
    const lines = new Map<number, number>();
    let score = 0;
    for (const { left, bottom } of letters) {
      const line = Math.round((bottom - slope * left) / (size / 4));
      const count = lines.get(line) ?? 0;
      lines.set(line, count + 1);
      score += count;
    }
    if (score > best.score * 1.02) best = { slope, score };
  }
  return best.slope;
}

/** From the top down, and from the left. */
export function runsOf({ pixels, width, height }: Grey): Run[] {
  const runs: Run[] = [];
  for (let top = 0; top < height; top++) {
    for (let x = 0; x < width; x++) {
      const left = x;
      while (x < width && pixels[top * width + x]! < INK) x++;
      if (x > left) runs.push({ left, right: x, top, bottom: top + 1 });
    }
  }
  return runs;
}

export function blotsOf(runs: Run[]): Blot[] {
  const parents = runs.map((_, at) => at);
  const rootOf = (at: number): number => {
    while (parents[at] !== at) at = parents[at] = parents[parents[at]!]!;
    return at;
  };
  let first = 0;
  const isPassed = (run: Run, { left, top }: Run): boolean =>
    run.bottom < top || (run.bottom === top && run.right < left);
  for (let at = 0; at < runs.length; at++) {
    const { right, top } = runs[at]!;
    while (isPassed(runs[first]!, runs[at]!)) first++;
    for (let above = first; runs[above]!.bottom === top && runs[above]!.left <= right; above++) {
      parents[rootOf(above)] = rootOf(at);
    }
  }
  const blots = new Map<number, Run[]>();
  runs.forEach((run, at) => blots.get(rootOf(at))?.push(run) ?? blots.set(rootOf(at), [run]));
  return Array.from(blots.values(), (own) => Object.assign(boxAround(own), { runs: own }));
}
