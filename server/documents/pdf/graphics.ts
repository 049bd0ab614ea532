import { boxAround, heightOf, widthOf, type Box } from '../layout/rows';
import { boxOf, floatAt, heap, OUT, pdfium, raw } from './pdfium';

/** What a page has besides its text. */
export interface Graphics {
  pictures: Box[];
  /** Straight lines, level or upright. */
  rules: Box[];
  /** Filled rectangles: the bars of a chart, or the shading behind text. */
  blocks: Box[];
  /** Curves and slanted lines. */
  shapes: Box[];
  /** What may be a tick box, or the mark in one. */
  small: SmallPath[];
  /** The objects that draw text. */
  texts: number[];
}

export interface SmallPath extends Box {
  form: 'square' | 'round' | 'other';
  /** It is only an outline, or filled with white. */
  isHollow: boolean;
  /** It is filled with black. */
  isBlack?: boolean;
}

type Matrix = [number, number, number, number, number, number];

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const SEGMENT = { line: 0, curve: 1, move: 2 };
/** In points. */
const THICKEST_RULE = 2.5;
const LARGEST_ROUNDED_CORNER = 12;
const LARGEST_TICK_BOX = 24;
const MOST_SEGMENTS = 20_000;

export function graphicsOf(page: number): Graphics {
  const found: Graphics = { pictures: [], rules: [], blocks: [], shapes: [], small: [], texts: [] };
  let budget = MOST_SEGMENTS;
  const visit = (object: number, outer: Matrix): void => {
    const type = raw.FPDFPageObj_GetType(object);
    if (type === OBJECT.text) return void found.texts.push(object);
    const matrix = matrixOf(object, outer);
    if (type === OBJECT.image) {
      const [[x1, y1], [x2, y2]] = [apply(matrix, 0, 0), apply(matrix, 1, 1)];
      found.pictures.push(boxOf(x1, y1, x2, y2));
    } else if (type === OBJECT.path && budget > 0) budget -= addPath(object, matrix, found);
    else if (type === OBJECT.form) {
      const count = pdfium.FPDFFormObj_CountObjects(object);
      for (let at = 0; at < count; at++) visit(pdfium.FPDFFormObj_GetObject(object, at), matrix);
    }
  };
  const count = pdfium.FPDFPage_CountObjects(page);
  for (let at = 0; at < count; at++) visit(raw.FPDFPage_GetObject(page, at), [1, 0, 0, 1, 0, 0]);
  return found;
}

function apply([a, b, c, d, e, f]: Matrix, x: number, y: number): [number, number] {
  return [a * x + c * y + e, b * x + d * y + f];
}

function matrixOf(object: number, outer: Matrix): Matrix {
  if (!pdfium.FPDFPageObj_GetMatrix(object, OUT)) return outer;
  const turn: Matrix = [outer[0], outer[1], outer[2], outer[3], 0, 0];
  return [
    ...apply(turn, floatAt(0), floatAt(1)),
    ...apply(turn, floatAt(2), floatAt(3)),
    ...apply(outer, floatAt(4), floatAt(5)),
  ];
}

/** Answers with the number of segments that it looked at. */
function addPath(path: number, matrix: Matrix, found: Graphics): number {
  const count = Math.min(MOST_SEGMENTS, pdfium.FPDFPath_CountSegments(path));
  const steps: Box[] = [];
  let [x, y] = [0, 0];
  let [isShape, curves, arcs, outlines] = [false, 0, 0, 0];
  for (let at = 0; at < count; at++) {
    const segment = pdfium.FPDFPath_GetPathSegment(path, at);
    pdfium.FPDFPathSegment_GetPoint(segment, OUT, OUT + 4);
    const to = apply(matrix, floatAt(0), floatAt(1));
    const step = boxOf(x, y, ...to);
    [x, y] = to;
    const type = pdfium.FPDFPathSegment_GetType(segment);
    if (type === SEGMENT.move && at < count - 1) outlines++;
    if (type !== SEGMENT.line && type !== SEGMENT.curve) continue;
    steps.push(step);
    const slant = Math.min(widthOf(step), heightOf(step));
    isShape ||= slant > (type === SEGMENT.line ? THICKEST_RULE : LARGEST_ROUNDED_CORNER);
    if (slant > 0.01) curves++;
    if (type === SEGMENT.curve) arcs++;
  }
  if (steps.length === 0) return count;
  const box = boxAround(steps);
  pdfium.FPDFPath_GetDrawMode(path, OUT, OUT + 4);
  const [isFilled, isStroked] = [floatAt(0) !== 0, floatAt(1) !== 0];
  const side = Math.max(widthOf(box), heightOf(box));
  if (side <= LARGEST_TICK_BOX) {
    const hasSides =
      steps.filter(
        (step) =>
          widthOf(step) + heightOf(step) > side / 2 && widthOf(step) * heightOf(step) < side / 20,
      ).length >= 3;
    const form =
      hasSides && curves <= arcs
        ? 'square'
        : arcs >= 12 && steps.length <= arcs + 2
          ? 'round'
          : 'other';
    // A frame may be filled too: it is then two outlines, one inside the other.
    const isFrame = form !== 'other' && outlines > 1;
    const fill = fillOf(path);
    const isHollow = !isFilled || isFrame || Math.min(...fill) > 225;
    found.small.push({ ...box, form, isHollow, isBlack: !isHollow && Math.max(...fill) < 64 });
  }
  if (Math.min(widthOf(box), heightOf(box)) <= THICKEST_RULE) found.rules.push(box);
  else if (isShape || curves > 12) found.shapes.push(box);
  else if (curves === 0 && (isStroked || count > 5)) found.rules.push(...steps);
  else if (isFilled) found.blocks.push(box);
  return count;
}

function fillOf(path: number): number[] {
  raw.FPDFPageObj_GetFillColor(path, OUT, OUT + 4, OUT + 8, OUT + 12);
  return [0, 4, 8].map((at) => heap.HEAPU8[OUT + at]!);
}
