import { PSM } from 'tesseract.js';
import { heightOf, median, widthOf, type Box } from '../layout/rows';
import { greyOf, LETTER, printOf, sharpOf, type Grey } from './ink';
import { accentsIn, bandOf, cutOut, phrasesOf, takeRules, type Phrase } from './phrases';
import type { Tesseract } from './tesseract';

export interface ReadWord extends Box {
  text: string;
  /** Out of 100. */
  confidence: number;
  /** It has more over its letters than the dots of its i and j, or looks like a misread ß. */
  mayBeAccented: boolean;
}

/** Blurred and then darkened, the dots of a till's print join, and faint strokes and commas show. */
const BLUR = 1;
const SHADES = Uint8Array.from({ length: 256 }, (_, shade) => 255 * (shade / 255) ** 3);
/** Letters are read better when they are made at least this wide for their height. */
const LEAST_WIDTH = 0.75;
const MOST_STRETCH = 1.4;

/** A picture of print, and what has been read on it so far. */
export class Page {
  readonly readings = new Map<Phrase, ReadWord[]>();
  readonly phrases: Phrase[];

  private constructor(
    private readonly engine: Tesseract,
    readonly print: Grey,
    readonly rules: Box[],
  ) {
    this.phrases = phrasesOf(print, rules);
  }

  static async of(engine: Tesseract, picture: Grey): Promise<Page> {
    const print = await printOf(picture);
    return new Page(engine, print, await takeRules(print));
  }

  get words(): ReadWord[] {
    return [...this.readings.values()].flat();
  }

  async readAll(phrases: Phrase[]): Promise<void> {
    for (const phrase of phrases) {
      if (!this.readings.has(phrase)) this.readings.set(phrase, await this.read(phrase));
    }
  }

  async read(phrase: Phrase, gap?: number): Promise<ReadWord[]> {
    const width = median(phrase.letters.map((letter) => widthOf(letter) / heightOf(letter)));
    const stretch = Math.min(MOST_STRETCH, Math.max(1, LEAST_WIDTH / width));
    const { frame, ...cut } = cutOut(this, phrase, gap);
    const sized = sharpOf(cut).resize(Math.round(cut.width * stretch), cut.height, { fit: 'fill' });
    const picture = await greyOf(sized.blur(BLUR));
    picture.pixels.set(picture.pixels.map((shade) => SHADES[shade]!));
    const band = bandOf(phrase.letters);
    // Lines that touch make one phrase. A lone digit may not pass for a line.
    const isTall = heightOf(phrase) > 2.6 * heightOf(band);
    let lines = await this.engine.read(picture, isTall ? PSM.SINGLE_BLOCK : PSM.SINGLE_LINE);
    if (!lines[0]?.text.trim()) lines = await this.engine.read(picture, PSM.RAW_LINE);
    const accents = accentsIn(cut).map((x) => x * stretch);
    return lines.flatMap(({ words, baseline }) => {
      const bottom = lines.length > 1 ? frame.top + (baseline.y0 + baseline.y1) / 2 : band.bottom;
      return words.flatMap(({ text, confidence, bbox: { x0, x1 } }, at) => {
        // Its boxes can be too narrow, which would make cells of the words of one phrase.
        const end = Math.max(x1, (words[at + 1]?.bbox.x0 ?? 0) - stretch * heightOf(band));
        const marks = accents.filter((x) => x0 <= x && x <= x1).length;
        const dots = text.replaceAll('ii', '').match(/[ij]/g)?.length ?? 0;
        const word = {
          text: text
            .replace(/\p{Cc}/gu, '')
            .replace(/\|(?=\p{Lu})|(?<=\p{Lu})\|/gu, 'I')
            .trim(),
          confidence,
          mayBeAccented:
            /^\W?\p{L}{2}/u.test(text) && (marks > dots || /\p{Ll}{2}[BR]/u.test(text)),
          left: Math.max(phrase.left, Math.floor(frame.left + x0 / stretch)),
          right: Math.min(phrase.right, Math.ceil(frame.left + end / stretch)),
          top: bottom - heightOf(band),
          bottom,
        };
        return word.text ? word : [];
      });
    });
  }
}

/** About how many of its letters stand on one line, which few do in a texture. */
export function regularityOf({ letters }: Phrase): number {
  const { bottom } = bandOf(letters);
  const standing = letters.filter(
    (letter) => Math.abs(letter.bottom - bottom) < LETTER / 5 && heightOf(letter) > LETTER / 2,
  );
  return standing.length ** 2 / letters.length;
}

export function sampleOf(phrases: Phrase[], count: number): Phrase[] {
  return phrases.toSorted((a, b) => regularityOf(b) - regularityOf(a)).slice(0, count);
}

export function lengthOf(words: ReadWord[]): number {
  return words.reduce((sum, { text }) => sum + text.length, 0);
}

export function confidenceOf(words: ReadWord[]): number {
  const total = words.reduce((sum, { text, confidence }) => sum + text.length * confidence, 0);
  return total / (lengthOf(words) || 1);
}
