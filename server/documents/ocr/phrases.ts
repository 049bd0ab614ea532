// Finds a page's ruling lines and its phrases. Tesseract's own search drops ruled tables, and reads specks.
import {
  boxAround,
  grow,
  heightOf,
  isLevel,
  median,
  meet,
  overlaps,
  padded,
  widthOf,
  type Box,
} from '../layout/rows';
import { blotsOf, greyOf, LETTER, runsOf, sharpOf, type Blot, type Grey } from './ink';

/** Letters of one line with no wide gap between them. */
export interface Phrase extends Box {
  letters: Blot[];
}

const WIDEST_GAP = 1.8;
const LONG_RULE = 7 * LETTER;
const SHORT_RULE = 2 * LETTER;

const sizeOf = (box: Box): number => Math.max(LETTER, heightOf(box));
const areaOf = ({ runs }: Blot): number => runs.reduce((sum, run) => sum + widthOf(run), 0);

/** Gives the rules, and rubs them out. */
export async function takeRules(print: Grey): Promise<Box[]> {
  const linesIn = (grey: Grey, least: number) =>
    blotsOf(runsOf(grey).filter((run) => widthOf(run) >= least)).filter(
      (line) => areaOf(line) < widthOf(line) * LETTER * 0.5,
    );
  const turnedBack = ({ left, right, top, bottom }: Box): Box => ({
    left: top,
    right: bottom,
    top: print.height - right,
    bottom: print.height - left,
  });
  const level = linesIn(print, LONG_RULE);
  // A short one that meets no other is the stem of a large letter.
  const upright = linesIn(await greyOf(sharpOf(print).rotate(90)), SHORT_RULE)
    .map((line) => ({ ...turnedBack(line), runs: line.runs.map(turnedBack) }))
    .filter(
      (line) => heightOf(line) >= LONG_RULE || level.some((other) => meet(padded(line, 2), other)),
    );
  const rules = [...level, ...upright];
  for (const run of rules.flatMap(({ runs }) => runs)) rubOut(print, run);
  return rules.map((rule) => boxAround([rule]));
}

/** From the top down. */
export function phrasesOf(print: Grey, rules: Box[]): Phrase[] {
  const upright = rules.filter((rule) => !isLevel(rule));
  const letters = blotsOf(runsOf(print)).filter(isLetter);
  const phrases: Phrase[] = [];
  let open: { phrase: Phrase; band: Box }[] = [];
  for (const letter of letters.sort((a, b) => a.left - b.left)) {
    const reaches = (band: Box): boolean => letter.left - band.right < WIDEST_GAP * sizeOf(band);
    open = open.filter(({ band }) => reaches(band));
    let chain = open.find(({ band }) => {
      const gap = { ...letter, left: band.right, right: letter.left };
      return isLevelWith(band, letter) && !upright.some((rule) => meet(rule, gap));
    });
    if (!chain) {
      open.push((chain = { phrase: { ...boxAround([letter]), letters: [] }, band: letter }));
      phrases.push(chain.phrase);
    }
    chain.phrase.letters.push(letter);
    grow(chain.phrase, letter);
    // Only the last few count, so that a phrase can follow a bent line.
    chain.band = bandOf(chain.phrase.letters.slice(-7));
  }
  return withoutPieces(phrases).sort((a, b) => a.top - b.top);
}

/** Not a speck, a picture or a frame. */
function isLetter(blot: Blot): boolean {
  const [width, height] = [widthOf(blot), heightOf(blot)];
  const isHollow = height > 2 * LETTER && areaOf(blot) < 0.1 * width * height;
  return Math.max(width, height) > 0.3 * LETTER && height < 10 * LETTER && !isHollow;
}

/** Where most of the letters stand, whatever a few of them touch. */
export function bandOf(letters: Box[]): Box {
  const top = -median(letters.map((letter) => -letter.top));
  return { ...boxAround(letters), top, bottom: median(letters.map(({ bottom }) => bottom)) };
}

function isLevelWith(band: Box, letter: Box): boolean {
  const shared = Math.min(band.bottom, letter.bottom) - Math.max(band.top, letter.top);
  const isAlike = sizeOf(letter) < 2.5 * sizeOf(band) && sizeOf(band) < 2.5 * sizeOf(letter);
  const isPunctuation = shared > 0 && heightOf(letter) < 0.7 * heightOf(band);
  return isPunctuation || (isAlike && shared > 0.4 * Math.min(heightOf(band), heightOf(letter)));
}

/** A comma or half of a broken letter may have begun a phrase of its own. */
function withoutPieces(phrases: Phrase[]): Phrase[] {
  const kept: Phrase[] = [];
  for (const phrase of phrases.sort((a, b) => widthOf(b) - widthOf(a))) {
    const whole = kept.find(
      (other) => meet(other, phrase) && isLevelWith(bandOf(other.letters), bandOf(phrase.letters)),
    );
    whole?.letters.push(...phrase.letters);
    if (whole) grow(whole, phrase);
    else if (heightOf(phrase) > 0.5 * LETTER) kept.push(phrase);
  }
  return kept;
}

/** The phrase alone, with its dots and accents. `frame` is its place on the page. */
export function cutOut(
  { print, phrases }: { print: Grey; phrases: Phrase[] },
  phrase: Phrase,
  gap = WIDEST_GAP,
): Grey & { frame: Box } {
  const size = sizeOf(bandOf(phrase.letters));
  const [across, down] = [Math.round((size * gap) / 2), Math.round(size * 0.6)];
  const frame = padded(phrase, across, down);
  const [width, height] = [widthOf(frame), heightOf(frame)];
  const pixels = Buffer.alloc(width * height, 255);
  for (const letter of phrase.letters) {
    eachRow(print, padded(letter, across, down), (start, end, y) =>
      print.pixels.copy(
        pixels,
        (y - frame.top) * width + (start % print.width) - frame.left,
        start,
        end,
      ),
    );
  }
  const cut = { pixels, width, height, frame };
  const others = phrases.filter((other) => meet(other, frame)).flatMap(({ letters }) => letters);
  for (const other of others.filter((one) => meet(one, frame) && !phrase.letters.includes(one))) {
    for (const { left, top, right } of other.runs) {
      const [x, y] = [left - frame.left, top - frame.top];
      rubOut(cut, { left: x, right: x + right - left, top: y, bottom: y + 1 });
    }
  }
  for (const blot of blotsOf(runsOf(cut))) {
    const isCutOff = blot.top === 0 || blot.bottom === height;
    if (isCutOff && heightOf(blot) < down) rubOut(cut, blot);
  }
  return cut;
}

/** The middle of each dot or accent that stands over a letter, from the cut's left edge. */
export function accentsIn(cut: Grey): number[] {
  const blots = blotsOf(runsOf(cut));
  const isOver = (mark: Box, letter: Box): boolean => {
    const [gap, size] = [letter.top - mark.bottom, heightOf(letter)];
    const isNear = gap >= 0 && gap < size / 2 && overlaps(mark, letter);
    return isNear && size > 0.7 * LETTER && heightOf(mark) < size / 2 && heightOf(mark) > size / 10;
  };
  const marks = blots.filter((mark) => blots.some((letter) => isOver(mark, letter)));
  return marks.map(({ left, right }) => (left + right) / 2);
}

function rubOut(grey: Grey, box: Box): void {
  eachRow(grey, padded(box, 2), (start, end) => grey.pixels.fill(255, start, end));
}

function eachRow(
  { width, height }: Grey,
  box: Box,
  work: (start: number, end: number, y: number) => void,
): void {
  if (box.right <= 0 || box.left >= width) return;
  for (let y = Math.max(0, box.top); y < Math.min(height, box.bottom); y++) {
    work(y * width + Math.max(0, box.left), y * width + Math.min(width, box.right), y);
  }
}
