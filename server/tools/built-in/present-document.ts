import { parseMark } from '#protocol/document-marks';
import { hasCode, HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import { OFFICE_PARTS, officeKindOf, type OfficeKind } from '#protocol/office-files';
import { parseRow } from '#protocol/sheet-rows';
import type { ToolImage, ToolResult } from '#protocol/tool-result';
import { pictureOf, type Document, type Picture } from '../../documents/document';
import type { PageView } from '../../documents/jobs';
import {
  linesOf,
  readWindow,
  WINDOW,
  type LineRange,
  type LineWindow,
} from '../../documents/line-window';
import { noSuch } from '../../documents/reader';
import { slotIn } from '../../documents/scanned-pages';
import { answer } from '../tool';

const MOST_PICTURES = 4;
const FIGURE = /\[(Picture|Chart or drawing|Stamp or picture|Drawn by hand)\b|, a scan with text/;
const BUILDING_ON_A_TEMPLATE =
  '[To build on a template: copy it as .pptx or .docx, and in its [Content_Types].xml change "template.main" to "presentation.main" or "document.main". In openpyxl, set template = False]';

export interface DocumentReading extends Presentation {
  /** Also a slide or a sheet. */
  page?: number;
  /** One that the text marks as `[Picture number]`. */
  picture?: number;
}

/** What goes with a window of text. */
interface Shown {
  images: ToolImage[];
  notes: string[];
  /** In place of the window: that of a Word file's page. */
  text?: string;
}

interface Presentation extends LineRange {
  path: string;
  size: number;
  /** How to get the lines from `nextLine` on. */
  readOn: (nextLine: number) => string;
}

/** A window of a document's Markdown, or one page of it, with the pictures that belong there. */
export async function presentDocument(
  document: Document,
  reading: DocumentReading,
): Promise<ToolResult> {
  const { path, size, picture, startLine = 1, endLine = Infinity } = reading;
  if (picture && !document.mayHoldScans) {
    const images = [imageOf(await document.picture(picture))];
    return { ...answer(`[Picture ${picture} of ${path}]`, await document.ocr(picture)), images };
  }
  // A PDF's pictures have no numbers, and are seen on their pages.
  const page = reading.page ?? picture;
  const kind = document.format === 'office' ? officeKindOf(path) : undefined;
  const part = page === undefined ? undefined : await findPart(document, page);
  if (page && page > 1 && !part && !kind) {
    throw new HoldallError('bad-request', `${path} has no pages: use startLine, or picture`);
  }
  const range = part ? within(part, startLine, endLine) : reading;
  const window = beforeTooManyScans(await readWindow(document.draft(), range));

  const scans = document.mayHoldScans ? window.lines.flatMap((line) => slotIn(line) ?? []) : [];
  const [shown, lines] = await Promise.all([
    page && kind
      ? laidOut(kind === 'word' ? document.wordPage(page) : document.page(page, firstRowOf(window)))
      : pagesOf(document, window, page && document.mayHoldScans ? [page] : scans),
    scans.length > 0 ? withOcr(document, window.lines) : window.lines,
  ]);
  const { images, notes } = shown;
  if (shown.text !== undefined) return { ...answer(shown.text, ...notes), images };
  const text = lines.join('\n');
  const hasPicturedWords = page && document.mayHoldScans && images[0] && !scans[0];
  const result = answer(
    document.format === 'image' && `[Image: ${path}, ${formatBytes(size)}]`,
    text,
    ...notes,
    hasPicturedWords ? await wordsInPictures(document, text, page) : undefined,
    page === undefined && hintOf(document, text, kind),
    text.includes('[Template]') && BUILDING_ON_A_TEMPLATE,
    footerOf(window, reading),
  );
  return images.length > 0 ? { ...result, images } : result;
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

async function laidOut(view: Promise<PageView>): Promise<Shown> {
  try {
    const { pictures, text } = await view;
    const images = pictures.map(({ bytes }) => imageOf(pictureOf(bytes)));
    return { text, images, notes: [`[Shown: ${pictures.map(({ of }) => of).join(', ')}]`] };
  } catch (error) {
    if (!hasCode(error, 'unreadable', 'too-large', 'timed-out')) throw error;
    return { images: [], notes: [`[Could not show how it looks. ${error.message}]`] };
  }
}

/** Of a window that starts within a sheet's table. */
function firstRowOf({ lines: [first = ''] }: LineWindow): number | undefined {
  return (first.startsWith('| ') && parseRow(first).number) || undefined;
}

/** Of a PDF or an image. */
async function pagesOf(
  document: Document,
  { lines }: LineWindow,
  numbers: number[],
): Promise<Shown> {
  const found: Shown = { images: [], notes: [] };
  const shown: string[] = [];
  for (const number of numbers) {
    try {
      found.images.push(imageOf(await document.picture(number)));
      shown.push(`page ${number}`);
    } catch (error) {
      if (document.format === 'image' || !hasCode(error, 'unreadable', 'too-large')) throw error;
      found.notes.push(`[Could not show page ${number}. ${error.message}]`);
    }
  }
  if (shown.length > 0 && (document.format !== 'image' || lines.length > 1)) {
    found.notes.push(`[Shown: ${shown.join(', ')}]`);
  }
  return found;
}

/** For a model that takes no images. OCR of a PDF's page leaves out the text that it has anyway. */
async function wordsInPictures(document: Document, text: string, page: number): Promise<string> {
  const words = text.includes('[Picture') ? await document.ocr(page) : '';
  return words && `[In this page's pictures]\n${words}`;
}

export function imageOf({ mediaType, bytes }: Picture): ToolImage {
  return { mediaType, base64: bytes.toString('base64') };
}

function hintOf({ format }: Document, text: string, kind?: OfficeKind): string | undefined {
  if (format === 'pdf') return FIGURE.test(text) ? '[To see a page, give its number as page]' : '';
  const hints = [
    kind &&
      /\[(Chart|Drawing)/.test(text) &&
      `To see a ${OFFICE_PARTS[kind]}, give its number as page`,
    /\[Picture \d/.test(text) && 'To see a picture, give its number as picture',
  ].filter(Boolean);
  return hints[0] ? `[${hints.join('. ')}]` : undefined;
}

/** Says where a window lies in its file, and how to read on. */
export function footerOf(
  window: LineWindow,
  { path, size, readOn }: Presentation,
): string | undefined {
  const { lines, firstLine, totalLines, isCut } = window;
  const lastLine = firstLine + lines.length - 1;
  if (isCut) {
    const shown = `this is its first ${formatBytes(WINDOW.bytes)}, and a command can get the rest`;
    return `[Line ${firstLine} is very long: ${shown}. ${readOn(firstLine + 1)}]`;
  }
  if (totalLines === undefined) {
    const shown = `Lines ${firstLine}-${lastLine} of a ${formatBytes(size)} file`;
    return `[${shown}. ${readOn(lastLine + 1)}]`;
  }
  if (firstLine === 1) return lines.some(Boolean) ? undefined : `[${path} holds no text]`;
  if (lines.length === 0) {
    const length = formatCount(totalLines, 'line');
    throw new HoldallError('bad-request', `startLine is ${firstLine}, but ${path} has ${length}`);
  }
  return `[Lines ${firstLine}-${lastLine}, the end of the file]`;
}
