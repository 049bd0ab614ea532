// In these scripts one glyph is not one letter, or lines do not run from left to right.
import { RIGHT_TO_LEFT } from '../layout/direction';
import { centreOf, runsBy, widthOf, type Box } from '../layout/rows';
import { DESCENT, settingOf, turned, turnedBack, type Cluster, type Letter } from './letters';
import { heap, OUT, outBox, pdfium, raw } from './pdfium';
import { withVerticalLines } from './vertical';

/** Hebrew to Khmer, and Chinese, Japanese and Korean. */
export const NEEDS_SHAPING = /[\u0590-\u17ff\u3001-\u9fff]/;
const TURNED = /^(?=[\u0590-\u08ff])[\p{L}\p{M}]/u;
const IN_READING_ORDER = /^(ل[اأإآ]|ا?لله)$/;

/** The same text as whole clusters on their baselines, each line from the left or the top. */
export function shaped(letters: Letter[], text: number, objects: number[]): Letter[] {
  const clusters = withVerticalLines(clustersOf(letters, text, objects));
  const isOnLine = ({ turn, bottom }: Cluster, [first]: Cluster[]): boolean =>
    first?.turn === turn && Math.abs(first.bottom - bottom) < first.size / 2;
  return runsBy(clusters, isOnLine)
    .flatMap((line) =>
      line.some((each) => RIGHT_TO_LEFT.test(each.text)) ? fromTheLeft(line) : line,
    )
    .map((each) => Object.assign(each, turnedBack(each, each.turn)));
}

function clustersOf(letters: Letter[], text: number, objects: number[]): Cluster[] {
  const spans = spansOf(objects);
  const clusters: Cluster[] = [];
  const owners = new Map<number[], number>();
  let [lastObject, followsSpan] = [0, false];
  for (const letter of letters) {
    const object = raw.FPDFText_GetTextObject(text, letter.index);
    const span = spans.get(object);
    // PDFium gives a span's text again when it has sorted another glyph into the middle of it.
    if (span && (owners.get(span) ?? object) !== object) continue;
    const setting = settingOf(text, letter.index);
    const [box, origin] = [turned(letter, setting.turn), turned(setting.origin, setting.turn)];
    const last = clusters.at(-1);
    const isSameGlyph =
      object === lastObject && last?.origin.left === origin.left && last.origin.top === origin.top;
    const isMark = /^\p{M}/u.test(letter.text) && letter.space !== 'typed';
    if (last && (isSameGlyph || (isMark && letter.text >= '\u0900'))) {
      // PDFium turns right-to-left text round letter by letter, also inside a ligature.
      const gap = letter.space === 'typed' ? ' ' : '';
      const isTurned =
        TURNED.test(letter.text) &&
        (span !== undefined || RIGHT_TO_LEFT.test(letter.text)) &&
        !IN_READING_ORDER.test(last.text + letter.text);
      last.text = isTurned ? letter.text + gap + last.text : last.text + gap + letter.text;
      last.right = Math.max(last.right, box.right);
    } else {
      const isSized =
        setting.size > widthOf(box) / 6 &&
        (span !== undefined || setting.size < 2.5 * (box.bottom - box.top));
      const bottom = origin.top + DESCENT * setting.size;
      const cluster = {
        ...letter,
        ...setting,
        ...box,
        origin,
        ...(isSized && { top: bottom - setting.size, bottom }),
      };
      // A program that spells out its clusters also types its spaces.
      if ((span || followsSpan) && cluster.space === 'guessed') cluster.space = 'none';
      if (span) widen(cluster, span, object);
      clusters.push(cluster);
    }
    if (span) owners.set(span, object);
    [lastObject, followsSpan] = [object, span !== undefined];
  }
  return clusters;
}

/** For each object whose glyphs the PDF spells out as "ActualText", all that share that text. */
function spansOf(objects: number[]): Map<number, number[]> {
  const [byMark, spans] = [new Map<number, number[]>(), new Map<number, number[]>()];
  for (const object of objects) {
    const mark = raw.FPDFPageObj_GetMark(object, raw.FPDFPageObj_CountMarks(object) - 1);
    const hasText =
      mark && pdfium.FPDFPageObjMark_GetParamStringValue(mark, 'ActualText', 0, 0, OUT);
    // Its size, with the closing zero. PDFium passes over an empty text.
    if (!hasText || new Uint32Array(heap.HEAPU8.buffer, OUT, 1)[0]! <= 2) continue;
    if (!byMark.get(mark)?.push(object)) byMark.set(mark, [object]);
    spans.set(object, byMark.get(mark)!);
  }
  return spans;
}

/** PDFium gives a span only the ink of one of its glyphs. */
function widen(cluster: Cluster, span: number[], own: number): void {
  const inkOf = (object: number): Box => {
    raw.FPDFPageObj_GetBounds(object, OUT, OUT + 4, OUT + 8, OUT + 12);
    return turned(outBox(), cluster.turn);
  };
  const shift = cluster.left - inkOf(own).left;
  cluster.left = Math.min(cluster.left, cluster.origin.left);
  cluster.right = Math.max(cluster.right, ...span.map((each) => inkOf(each).right + shift));
}

/** PDFium's own order is a guess at the reading order, and its spaces follow that guess. */
function fromTheLeft(line: Cluster[]): Cluster[] {
  const isMark = ({ text }: Cluster): boolean => /^\p{M}+$/u.test(text);
  const bases = line.filter((each) => !isMark(each)).sort((a, b) => centreOf(a) - centreOf(b));
  for (const mark of line.filter(isMark)) {
    const distance = (base: Cluster): number => Math.abs(centreOf(base) - centreOf(mark));
    bases.reduce((a, b) => (distance(b) < distance(a) ? b : a)).text += mark.text;
  }
  let end = -Infinity;
  for (const base of bases) {
    base.space = base.left - end > 0.16 * (base.bottom - base.top) ? 'typed' : 'none';
    end = Math.max(end, base.right);
  }
  return bases;
}
