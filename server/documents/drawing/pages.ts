import { createCanvas, type Canvas } from '@napi-rs/canvas';
import { DocxDocument, resolveRevisionAnchorRuns, type LoadOptions } from '@silurus/ooxml/docx';
import { PptxPresentation } from '@silurus/ooxml/pptx';
import sharp, { type Sharp } from 'sharp';
import { reduce } from '../image';
import { LONGEST_SIDE, type PageView } from '../jobs';
import { damaged } from '../office/refusals';
import { noSuch } from '../reader';

const EMU_PER_POINT = 12_700;

/** A Word file's pages or a deck's slides. Indexes start at 0, and sizes are in points. */
export interface Pages {
  noun: 'page' | 'slide';
  count: number;
  sizeOf(index: number): { width: number; height: number };
  isHidden(index: number): boolean;
  /** Resizes the canvas to the page, at `scale` pixels to the point. */
  draw(canvas: Pick<Canvas, 'width' | 'height'>, index: number, scale: number): Promise<void>;
  /** Where the Markdown does not say what stands on which page. */
  textOf?(index: number): Promise<string>;
  close(): void;
}

export async function openWord(bytes: ArrayBuffer, options: LoadOptions): Promise<Pages> {
  const file = await DocxDocument.load(bytes, { ...options, showTrackedChanges: true });
  const [failure] = file.partFailures;
  if (failure) {
    file.destroy();
    throw damaged(failure.message);
  }
  return {
    noun: 'page',
    count: file.pageCount,
    sizeOf(index) {
      const { widthPt, heightPt } = file.pageSize(index);
      return { width: widthPt, height: heightPt };
    },
    isHidden: () => false,
    draw: (canvas, index, dpr) =>
      file.renderPage(canvas, index, { width: file.pageSize(index).widthPt, dpr }),
    textOf: (index) => linesOn(file, index),
    close: () => file.destroy(),
  };
}

/** As the page reads once its tracked changes are accepted. */
async function linesOn(file: DocxDocument, index: number): Promise<string> {
  const runs = await file.collectPageRuns(index);
  const struck = file
    .revisionAnchorRanges()
    .filter(({ revisionIndex }) => /deletion|moveFrom/.test(file.revisions[revisionIndex]!.kind))
    .flatMap((range) => resolveRevisionAnchorRuns({ ...range, geometryFallback: undefined }, runs));
  const pieces = runs.map((run, at) => {
    const { x, y, w, h } = runs[at - 1] ?? run;
    const gap = Math.abs(run.y - y) > h / 2 ? '\n' : run.x - x - w > h / 4 ? '\t' : '';
    return gap + (struck.includes(run) ? '' : run.text);
  });
  return pieces.join('');
}

export async function openDeck(bytes: ArrayBuffer, options: LoadOptions): Promise<Pages> {
  const file = await PptxPresentation.load(bytes, options);
  const [width, height] = [file.slideWidth / EMU_PER_POINT, file.slideHeight / EMU_PER_POINT];
  return {
    noun: 'slide',
    count: file.slideCount,
    sizeOf: () => ({ width, height }),
    isHidden: (index) => file.isHidden(index),
    async draw(canvas, index, dpr) {
      const failure = file.partFailures.find(({ slideIndex }) => slideIndex === index);
      if (failure) throw damaged(failure.message);
      await file.renderSlide(canvas, index, { width, dpr });
    },
    close: () => file.destroy(),
  };
}

export async function viewOfPage(pages: Pages, number: number): Promise<PageView> {
  const { noun, count } = pages;
  if (number > count) throw noSuch(noun, number, count);
  const { width, height } = pages.sizeOf(number - 1);
  const canvas = createCanvas(1, 1);
  await pages.draw(canvas, number - 1, LONGEST_SIDE / Math.max(width, height));
  const picture = await reduce(imageOf(canvas), LONGEST_SIDE);
  return {
    text: await pages.textOf?.(number - 1),
    pictures: [{ of: `${noun} ${number} of ${count}`, bytes: picture }],
  };
}

export function imageOf(canvas: Canvas): Sharp {
  const { width, height } = canvas;
  return sharp(canvas.data(), { raw: { width, height, channels: 4 } }).flatten({
    background: 'white',
  });
}
