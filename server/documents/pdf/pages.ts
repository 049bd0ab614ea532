import { pageMark } from '#protocol/document-marks';
import { joined } from '../layout/layout';
import type { Draft } from '../layout/tables';
import { ocrSlot } from '../scanned-pages';
import { additionsOf } from './annotations';
import { graphicsOf } from './graphics';
import { bodyOf, isMisstored, kindOf, type Page, type PageKind } from './page';
import { Forms, pdfium, usingPdf } from './pdfium';
import { textOfPage } from './words';

const NOTES: Record<PageKind, string | undefined> = {
  text: undefined,
  scan: 'a scan',
  layered: 'a scan with text from an earlier OCR',
  garbled: 'whose text cannot be copied',
  mirrored: 'printed as in a mirror',
};

/** The pages of an open PDF, counted from 1. */
export class Pages {
  readonly count: number;
  readonly forms: Forms;

  private constructor(readonly pdf: number) {
    this.count = pdfium.FPDF_GetPageCount(pdf);
    this.forms = new Forms(pdf);
  }

  static using<T>(bytes: Buffer, work: (pages: Pages) => T | Promise<T>): Promise<T> {
    return usingPdf(bytes, async (pdf) => {
      const pages = new Pages(pdf);
      try {
        return await work(pages);
      } finally {
        pages.forms.close();
      }
    });
  }

  /** Gives nothing if the page is damaged. */
  open<T>(number: number, work: (handle: number) => T): T | undefined {
    const handle = pdfium.FPDF_LoadPage(this.pdf, number - 1);
    if (!handle) return undefined;
    try {
      return work(handle);
    } finally {
      pdfium.FPDF_ClosePage(handle);
    }
  }

  contentOf(handle: number): Page {
    const graphics = graphicsOf(handle);
    return {
      area: pdfium.FPDF_GetPageWidthF(handle) * pdfium.FPDF_GetPageHeightF(handle),
      text: textOfPage(handle, graphics),
      graphics,
      additions: additionsOf(this.pdf, handle, this.forms),
    };
  }

  draftOf(number: number): Draft {
    const draft = this.open(number, (handle) => {
      const page = this.contentOf(handle);
      const kind = kindOf(page);
      const body = bodyOf(page, kind);
      const note = NOTES[kind] ?? (body.length > 0 ? undefined : 'blank');
      const slot = kind === 'scan' || isMisstored(kind) ? [ocrSlot(number)] : [];
      return joined([[pageMark(number, this.count, note)], slot, body], '\n');
    });
    return draft ?? [pageMark(number, this.count, 'damaged and left out')];
  }
}
