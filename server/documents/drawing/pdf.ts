import { DOMMatrix, PDFDocument, type SKRSContext2D } from '@napi-rs/canvas';
import { HoldallError, messageOf } from '#protocol/errors';
import type { Printed } from '../jobs';
import type { Pages } from './pages';

/** Pixels to the point, for what the renderer turns into a bitmap: 216 to the inch. */
const SCALE = 3;
/** Of a script that the fonts which come with Holdall do not cover. */
const FOREIGN_LETTER = /(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Common}])\p{L}/gu;
const NO_CHARACTER = '\u{10ffff}';

/** Text stays text, and shapes and charts stay lines. Hidden slides are left out, as in a show. */
export async function print(pages: Pages): Promise<Printed> {
  const shown = [...Array(pages.count).keys()].filter((index) => !pages.isHidden(index));
  if (shown.length === 0) throw new HoldallError('unreadable', 'This deck has no slides to show');
  const pdf = new PDFDocument({ creator: 'Holdall', encodingQuality: 90, rasterDPI: 72 * SCALE });
  const texts: Printed['texts'] = [];
  const unprintable = new Set<string>();
  for (const index of shown) {
    const { width, height } = pages.sizeOf(index);
    const context = scaledDown(pdf.beginPage(width, height) as SKRSContext2D);
    watchLetters(context, unprintable);
    const canvas = { width: 0, height: 0, getContext: () => context };
    Object.defineProperty(context, 'canvas', { value: canvas });
    await pages.draw(canvas, index, SCALE).catch((cause: unknown) => {
      const message = `Its ${pages.noun} ${index + 1} cannot be drawn: ${messageOf(cause)}`;
      throw new HoldallError('unreadable', message, { cause });
    });
    pdf.endPage();
    texts.push(await pages.textOf?.(index));
  }
  if (unprintable.size > 0) {
    const problem = `The server has no font for ${[...unprintable].slice(0, 5).join(' ')}`;
    const advice = 'Install one there, such as Noto, and restart Holdall';
    throw new HoldallError('unreadable', `${problem}, so a PDF would show empty boxes. ${advice}.`);
  }
  return { pdf: pdf.close(), texts };
}

/** A PDF's page counts in points, and the renderer in pixels. */
function scaledDown(context: SKRSContext2D): SKRSContext2D {
  const set = context.setTransform.bind(context);
  const get = context.getTransform.bind(context);
  const setTransform = (...given: number[] | [DOMMatrix]): void => {
    const matrix = typeof given[0] === 'object' ? given[0] : new DOMMatrix(given as number[]);
    set(new DOMMatrix().scale(1 / SCALE).multiply(matrix));
  };
  const resetTransform = (): void => setTransform(1, 0, 0, 1, 0, 0);
  resetTransform();
  return Object.assign(context, {
    setTransform,
    resetTransform,
    getTransform: () => new DOMMatrix().scale(SCALE).multiply(get()),
  });
}

/** Collects the letters that no font has, which come out as empty boxes. */
function watchLetters(context: SKRSContext2D, unprintable: Set<string>): void {
  const fill = context.fillText.bind(context);
  const shapeOf = (letter: string): string => JSON.stringify(context.measureText(letter));
  context.fillText = (text, ...place) => {
    for (const letter of text.match(FOREIGN_LETTER) ?? []) {
      if (shapeOf(letter) === shapeOf(NO_CHARACTER)) unprintable.add(letter);
    }
    fill(text, ...place);
  };
}
