import type { PageViewport, PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist';
import { Util } from 'pdfjs-dist/legacy/build/pdf.mjs';
import type { TextContent } from 'pdfjs-dist/types/src/display/api';
import { SvelteMap } from 'svelte/reactivity';
import { remembered, type Pages, type Run } from '../office/pages';

/** How far the top of a line is above its baseline, as a part of its height. */
const ASCENT = 0.8;

export async function pagesOf(pdf: PDFDocumentProxy): Promise<Pages> {
  /** A page is taken to have the shape of the first until it is loaded. */
  const sizes = new SvelteMap<number, PageViewport>();
  const load = remembered(async (index) => {
    const page = await pdf.getPage(index + 1);
    sizes.set(index, page.getViewport({ scale: 1 }));
    return page;
  });
  await load(0);
  return {
    noun: 'page',
    count: pdf.numPages,
    sizeOf: (index) => sizes.get(index) ?? sizes.get(0)!,
    runsOf: remembered(async (index) => runsOf(await load(index))),
    async draw(index, pixels, signal) {
      const page = await load(index);
      signal?.throwIfAborted();
      const viewport = page.getViewport({ scale: pixels / sizes.get(index)!.width });
      const { width, height } = viewport;
      const canvas = Object.assign(document.createElement('canvas'), { width, height });
      const task = page.render({ canvas, viewport });
      signal?.addEventListener('abort', () => task.cancel());
      await task.promise;
      return createImageBitmap(canvas);
    },
    remarks: () => Promise.resolve([]),
    close: () => void pdf.destroy(),
  };
}

/** Not by `getTextContent`, which iterates a stream in a way that Safari lacks. */
async function runsOf(page: PDFPageProxy): Promise<Run[]> {
  const viewport = page.getViewport({ scale: 1 });
  const reader = (page.streamTextContent() as ReadableStream<TextContent>).getReader();
  const styles: TextContent['styles'] = {};
  const runs: Run[] = [];
  for (let chunk; (chunk = (await reader.read()).value);) {
    Object.assign(styles, chunk.styles);
    for (const item of chunk.items) {
      if (!('str' in item) || !item.str) continue;
      const { vertical, fontFamily } = styles[item.fontName]!;
      const matrix = Util.transform(viewport.transform, item.transform) as number[];
      const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = matrix;
      const [angle, h] = [Math.atan2(b, a) + (vertical ? Math.PI / 2 : 0), Math.hypot(c, d)];
      runs.push({
        text: item.str,
        font: `${h}px ${fontFamily}`,
        x: x + h * ASCENT * Math.sin(angle),
        y: y - h * ASCENT * Math.cos(angle),
        w: (vertical ? item.height : item.width) * viewport.userUnit,
        h,
        transform: `rotate(${angle}rad)`,
      });
    }
  }
  return runs;
}
