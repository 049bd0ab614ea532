import { HoldallError } from '#protocol/errors';
import { Tables } from '../layout/tables';
import type { Reader } from '../reader';
import { draftsInOrder } from './drafts-in-order';
import { Pages } from './pages';
import { isCutOff, pdfium, stringFrom } from './pdfium';

const DYNAMIC_FORM = 2;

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

  picture: async (bytes, wish) => (await import('./picture')).pictureOf(bytes, wish),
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
