import { pageMark } from '#protocol/document-marks';
import { HoldallError } from '#protocol/errors';
import { Layout } from '../layout/layout';
import { noSuch, type PictureWish, type Reader } from '../reader';
import { ocrSlot } from '../scanned-pages';
import { additionsOf } from './annotations';
import { graphicsOf } from './graphics';
import { kindOf, markdownOf, type Page, type PageKind } from './page';
import { Forms, heap, isCutOff, pdfium, stringFrom, usingPdf } from './pdfium';
import { textOfPage } from './words';

const NOTES: Record<PageKind, string | undefined> = {
  text: undefined,
  scan: 'a scan',
  layered: 'a scan with text from an earlier OCR',
  garbled: 'whose text cannot be copied',
};
const DYNAMIC_FORM = 2;
const RENDER = { annotations: 1, asRgba: 0x10 };
const WHITE = 0xffffffff;

export const reader: Reader = {
  markdown: async (bytes) =>
    usingPdf(bytes, (pdf) => {
      const count = pdfium.FPDF_GetPageCount(pdf);
      if (count === 0) throw new HoldallError('unreadable', 'This PDF is damaged: it has no pages');
      const [layout, forms] = [new Layout(), new Forms(pdf)];
      const parts = warningsOf(pdf, bytes);
      for (let number = 1; number <= count; number++) {
        const text = usingPage(pdf, number, (handle) => {
          const page = pageOf(pdf, handle, forms);
          const kind = kindOf(page);
          const body = markdownOf(page, kind, layout);
          const slot = (kind === 'scan' || kind === 'garbled') && ocrSlot(number);
          const mark = pageMark(number, count, NOTES[kind] ?? (body ? undefined : 'blank'));
          return [mark, slot, body].filter(Boolean).join('\n');
        });
        parts.push(text ?? pageMark(number, count, 'damaged and left out'));
      }
      forms.close();
      return `${parts.join('\n')}\n`;
    }),

  async picture(bytes, wish) {
    const { default: sharp } = await import('sharp');
    return usingPdf(bytes, (pdf) => {
      const count = pdfium.FPDF_GetPageCount(pdf);
      if (wish.number > count) throw noSuch('page', wish.number, count);
      const forms = new Forms(pdf);
      const drawn = usingPage(pdf, wish.number, (page) => draw(pdf, page, forms, wish));
      forms.close();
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

function usingPage<T>(pdf: number, number: number, work: (page: number) => T): T | undefined {
  const page = pdfium.FPDF_LoadPage(pdf, number - 1);
  if (!page) return undefined;
  try {
    return work(page);
  } finally {
    pdfium.FPDF_ClosePage(page);
  }
}

function pageOf(pdf: number, page: number, forms: Forms): Page {
  const graphics = graphicsOf(page);
  return {
    area: pdfium.FPDF_GetPageWidthF(page) * pdfium.FPDF_GetPageHeightF(page),
    text: textOfPage(page, graphics.rules),
    graphics,
    additions: additionsOf(pdf, page, forms),
  };
}

function draw(
  pdf: number,
  page: number,
  forms: Forms,
  { longestSide, isForOcr }: PictureWish,
): { pixels: Buffer; width: number; height: number } {
  if (isForOcr) {
    const found = pageOf(pdf, page, forms);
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
  if (!isForOcr) forms.with(page, (form) => pdfium.FPDF_FFLDraw(form, bitmap, page, ...area));
  const start = pdfium.FPDFBitmap_GetBuffer(bitmap);
  const pixels = Buffer.from(heap.HEAPU8.subarray(start, start + width * height * 4));
  pdfium.FPDFBitmap_Destroy(bitmap);
  return { pixels, width, height };
}
