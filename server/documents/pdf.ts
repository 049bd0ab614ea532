import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { LONGEST_SIDE } from './formats';
import { scanHeading } from './scanned-pages';

/** The parts that PDF.js's canvas has in Node, which its types leave out. */
interface CanvasFactory {
  create(width: number, height: number): { canvas: { encode(as: 'jpeg'): Promise<Buffer> } };
}

const ASSETS = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));

/** The text page by page, so that a reader who has enough need not wait, or one page's picture. */
export async function* convert(bytes: Buffer, page?: number): AsyncGenerator<string | Buffer> {
  const pdf = await getDocument({
    data: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length),
    // Without the character maps, Chinese, Japanese and Korean text is left out in silence.
    cMapUrl: join(ASSETS, 'cmaps/'),
    standardFontDataUrl: join(ASSETS, 'standard_fonts/'),
    wasmUrl: join(ASSETS, 'wasm/'),
    isEvalSupported: false,
    verbosity: 0,
  }).promise;
  if (page) yield await pictureOf(pdf, page);
  else for (let number = 1; number <= pdf.numPages; number++) yield await textOf(pdf, number);
}

async function textOf(pdf: PDFDocumentProxy, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  const printed = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : ''));
  const text = printed.join('').trim();
  const fields = (await page.getAnnotations()).flatMap(fieldOf);
  page.cleanup();
  const heading = text ? `[Page ${number} of ${pdf.numPages}]` : scanHeading(number, pdf.numPages);
  return `${[heading, text, ...fields].filter(Boolean).join('\n')}\n`;
}

/** What was typed into a form is not part of its page's text. */
function fieldOf(annotation: { fieldName?: string; fieldValue?: string | string[] }): string[] {
  const value = [annotation.fieldValue ?? []].flat().join(', ');
  return value ? [`[Field ${annotation.fieldName}: ${value}]`] : [];
}

async function pictureOf(pdf: PDFDocumentProxy, number: number): Promise<Buffer> {
  const page = await pdf.getPage(number);
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: LONGEST_SIDE / Math.max(width, height) });
  const { canvas } = (pdf.canvasFactory as CanvasFactory).create(viewport.width, viewport.height);
  await page.render({ canvas: canvas as never, viewport }).promise;
  return canvas.encode('jpeg');
}
