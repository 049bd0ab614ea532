import { parseMark } from '#protocol/document-marks';
import { hasCode } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import type { ToolImage, ToolResult } from '#protocol/tool-result';
import type { Document } from '../../documents/document';
import { linesOf, readWindow, WINDOW, type LineWindow } from '../../documents/line-window';
import { noSuch } from '../../documents/reader';
import { slotIn } from '../../documents/scanned-pages';
import { answer } from '../tool';
import { footerOf, type Presentation } from './present-window';

const MOST_PICTURES = 4;
const PICTURE_MARK = /\[Picture (\d+)[\]:,]/g;
const FIGURE = /\[(Picture|Chart or drawing|Stamp or picture|Drawn by hand)\b|, a scan with text/;

/** A window of a document's Markdown, or one page of it, with the pictures that belong there. */
export async function presentDocument(
  document: Document,
  presentation: Presentation & { page?: number },
): Promise<ToolResult> {
  const { path, size, page, startLine = 1, endLine = Infinity } = presentation;
  const part = page === undefined ? undefined : await findPart(document, page);
  if (page && page > 1 && !part) {
    const images = [await imageOf(document, page)];
    return { ...answer(`[Picture ${page} of ${path}]`, await document.ocr(page)), images };
  }
  const range = part ? within(part, startLine, endLine) : presentation;
  const window = beforeTooManyScans(await readWindow(document.draft(), range));

  const scans = document.mayHoldScans ? window.lines.flatMap((line) => slotIn(line) ?? []) : [];
  const [pictures, lines] = await Promise.all([
    picturesOf(document, window, page, scans),
    scans.length > 0 ? withOcr(document, window.lines) : window.lines,
  ]);
  const text = lines.join('\n');
  const result = answer(
    document.format === 'image' && `[Image: ${path}, ${formatBytes(size)}]`,
    text,
    ...pictures.notes,
    ...(scans.length === 0 ? await wordsInPictures(document, text, pictures.shown) : []),
    page === undefined && hintOf(document, text),
    footerOf(window, presentation),
  );
  return pictures.images.length > 0 ? { ...result, images: pictures.images } : result;
}

interface Part {
  startLine: number;
  endLine: number;
}

/** The lines of a page, a slide or a sheet. Nothing in a document that has none of those. */
async function findPart(document: Document, wanted: number): Promise<Part | undefined> {
  let [number, count, startLine, kind] = [0, 0, 0, ''];
  for await (const lines of linesOf(document.draft(), WINDOW.bytes)) {
    for (const line of lines) {
      number++;
      const mark = line.startsWith('[') ? parseMark(line) : undefined;
      if (!mark) continue;
      if (startLine) return { startLine, endLine: number - 1 };
      kind = mark.kind;
      // What stands above the first mark is a warning about the whole file.
      if (++count === wanted) startLine = wanted === 1 ? 1 : number;
    }
  }
  if (startLine) return { startLine, endLine: Infinity };
  if (count > 0) throw noSuch(kind, wanted, count);
}

/** Line numbers count from the top of the document, so those outside the page are ignored. */
function within(part: Part, startLine: number, endLine: number): Part {
  const isInside = (line: number): boolean => part.startLine <= line && line <= part.endLine;
  return {
    startLine: isInside(startLine) ? startLine : part.startLine,
    endLine: isInside(endLine) ? endLine : part.endLine,
  };
}

/** Ends the window above the mark of the first scan that there is no room for. */
function beforeTooManyScans(window: LineWindow): LineWindow {
  const slots = window.lines.flatMap((line, index) => (slotIn(line) ? [index] : []));
  const extra = slots[MOST_PICTURES];
  if (extra === undefined) return window;
  return { ...window, lines: window.lines.slice(0, extra - 1), totalLines: undefined };
}

async function withOcr(document: Document, lines: string[]): Promise<string[]> {
  const filled = lines.map(async (line) => {
    const page = slotIn(line);
    return page ? (await document.ocr(page)) || [] : line;
  });
  return (await Promise.all(filled)).flat();
}

async function picturesOf(
  document: Document,
  { lines }: LineWindow,
  page: number | undefined,
  scans: number[],
): Promise<{ images: ToolImage[]; notes: string[]; shown: number[] }> {
  let numbers = page && document.mayHoldScans ? [page] : scans;
  if (page && document.format === 'office') {
    const marked = [...lines.join('\n').matchAll(PICTURE_MARK)].map(([, number]) => Number(number));
    // Without slides or sheets, `page` counts the pictures themselves.
    numbers = lines.some(parseMark) ? [...new Set(marked)] : marked.slice(0, 1);
  }
  const found = { images: new Array<ToolImage>(), notes: new Array<string>() };
  const noun = document.mayHoldScans ? 'page' : 'picture';
  const shown: number[] = [];
  for (const number of numbers.slice(0, document.mayHoldScans ? undefined : 2 * MOST_PICTURES)) {
    try {
      found.images.push(await imageOf(document, number));
      shown.push(number);
    } catch (error) {
      if (document.format === 'image' || !hasCode(error, 'unreadable', 'too-large')) throw error;
      found.notes.push(`[Could not show ${noun} ${number}. ${error.message}]`);
    }
  }
  if (shown.length > 0 && (document.format !== 'image' || lines.length > 1)) {
    const rest = numbers.length - shown.length - found.notes.length;
    const more = rest > 0 ? `. ${formatCount(rest, 'more picture')} left out` : '';
    found.notes.push(`[Shown: ${shown.map((number) => `${noun} ${number}`).join(', ')}${more}]`);
  }
  return { ...found, shown };
}

/** For a model that takes no images. OCR of a PDF's page leaves out the text that it has anyway. */
async function wordsInPictures(
  document: Document,
  text: string,
  shown: number[],
): Promise<string[]> {
  if (!text.includes('[Picture')) return [];
  const found = shown.map(async (number) => {
    const words = await document.ocr(number);
    const where = document.mayHoldScans ? "this page's pictures" : `picture ${number}`;
    return words ? `[In ${where}]\n${words}` : [];
  });
  return (await Promise.all(found)).flat();
}

async function imageOf(document: Document, number: number): Promise<ToolImage> {
  const { mediaType, bytes } = await document.picture(number);
  return { mediaType, base64: bytes.toString('base64') };
}

function hintOf({ format }: Document, text: string): string | undefined {
  if (!FIGURE.test(text)) return undefined;
  if (format === 'pdf') return '[To see a page, give its number as page]';
  const hasParts = /^\[(Slide \d|Sheet ")/m.test(text);
  return `[To see a picture, give ${hasParts ? "its slide's or sheet's" : 'its'} number as page]`;
}
