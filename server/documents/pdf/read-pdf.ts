import { HoldallError } from '#protocol/errors';
import { Tables } from '../layout/tables';
import { noSuch, type PictureWish, type Reader } from '../reader';
import { draftsInOrder } from './drafts-in-order';
import { kindOf } from './page';
import { Pages } from './pages';
import { heap, isCutOff, pdfium, stringFrom } from './pdfium';

const DYNAMIC_FORM = 2;
const RENDER = { annotations: 1, asRgba: 0x10 };
const WHITE = 0xffffffff;

export const reader: Reader = {
  markdown: (bytes) =>
    Pages.using(bytes, async (pages) => {
      if (pages.count === 0) {
        throw new HoldallError('unreadable', 'This PDF is damaged: it has no pages');
      }
      const tables = new Tables();
      const parts = warningsOf(pages.pdf, bytes);
      for await (const draft of draftsInOrder(pages, bytes)) {
        // Words that are struck out side by side share one pair of marks.
        parts.push(tables.finish(draft).replaceAll('~~ ~~', ' '));
      }
      return `${parts.join('\n')}\n`;
    }),

  async picture(bytes, wish) {
    const { default: sharp } = await import('sharp');
    return Pages.using(bytes, (pages) => {
      if (wish.number > pages.count) throw noSuch('page', wish.number, pages.count);
      const drawn = pages.open(wish.number, (page) => draw(pages, page, wish));
      if (!drawn) throw new HoldallError('unreadable', `Page ${wish.number} is damaged`);
      const { pixels, width, height } = drawn;
      return sharp(pixels, { raw: { width, height, channels: 4 } }).removeAlpha();
    });
  },
};

function warningsOf(pdf: number, bytes: Buffer): string[] {
  const attached = Array.from({ length: pdfium.FPDFDoc_GetAttachmentCount(pdf) }, (_, index) => {
    const file = pdfium.FPDFDoc_GetAttachment(pdf, index);
    const name = stringFrom((at, size) => pdfium.FPDFAttachment_GetName(file, at, size));
    return `[Attached file, not read: ${name}]`;
  });
  return [
    isCutOff(bytes) && '[This PDF is cut off before its end, so parts may be missing]',
    pdfium.FPDF_GetFormType(pdf) === DYNAMIC_FORM &&
      '[This PDF is an XFA form, whose fields only Adobe Reader shows. Ask for it printed to PDF.]',
    ...attached,
  ].filter((warning) => warning !== false);
}

function draw(
  pages: Pages,
  page: number,
  { longestSide, isForOcr }: PictureWish,
): { pixels: Buffer; width: number; height: number } {
  if (isForOcr) {
    const found = pages.contentOf(page);
    const known = kindOf(found) === 'garbled' ? [] : found.graphics.texts;
    for (const text of known) pdfium.FPDFPageObj_SetIsActive(text, false);
  }
  const size = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
  const scaled = size.map((side) => Math.ceil((side / Math.max(...size)) * longestSide));
  const [width, height] = scaled as [number, number];
  const bitmap = pdfium.FPDFBitmap_Create(width, height, 0);
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  const flags = RENDER.asRgba | (isForOcr ? 0 : RENDER.annotations);
  const area = [0, 0, width, height, 0, flags] as const;
  pdfium.FPDF_RenderPageBitmap(bitmap, page, ...area);
  if (!isForOcr) pages.forms.with(page, (form) => pdfium.FPDF_FFLDraw(form, bitmap, page, ...area));
  const start = pdfium.FPDFBitmap_GetBuffer(bitmap);
  const pixels = Buffer.from(heap.HEAPU8.subarray(start, start + width * height * 4));
  pdfium.FPDFBitmap_Destroy(bitmap);
  return { pixels, width, height };
}
