import { createRequire } from 'node:module';
import sharp, { type Sharp } from 'sharp';
import { HoldallError } from '#protocol/errors';
import { noSuch, type PictureWish } from '../reader';
import { isMisstored, kindOf } from './page';
import { Pages } from './pages';
import { floatAt, heap, INVISIBLE, OUT, outDoubles, pdfium, raw } from './pdfium';

/** A letter that PDFium has no font for, with the canvas's transform to its place. */
interface Missing {
  letter: string;
  colour: string;
  transform: [number, number, number, number, number, number];
}

type Size = { width: number; height: number };

const RENDER = { annotations: 1, asRgba: 0x10 };
const WHITE = 0xffffffff;
/** Plain to look at, but all of Chinese, Japanese and Korean in 2 MB. */
const STAND_IN = '@fontsource/unifontex/files/unifontex-latin-400-normal.woff2';
const EM = 64;
const EAST_ASIAN = /[\u2e80-\ud7ff\uf900-\ufaff\ufe10-\uffef]/;

export function pictureOf(
  bytes: Buffer,
  { number, longestSide, isForOcr }: PictureWish,
): Promise<Sharp> {
  return Pages.using(bytes, async (pages) => {
    if (number > pages.count) throw noSuch('page', number, pages.count);
    const drawn = pages.open(number, (page) => {
      const sides = [pdfium.FPDF_GetPageWidthF(page), pdfium.FPDF_GetPageHeightF(page)];
      const [width, height] = sides.map((side) =>
        Math.ceil((side / Math.max(...sides)) * longestSide),
      );
      const size = { width: width!, height: height! };
      const isMirrored = isForOcr === true && prepareForOcr(pages, page);
      const pixels = draw(pages, page, size, !isForOcr);
      return { size, pixels, isMirrored, missing: isForOcr ? [] : missingOn(page, size) };
    });
    if (!drawn) throw new HoldallError('unreadable', `Page ${number} is damaged`);
    const { size, isMirrored, missing } = drawn;
    const pixels =
      missing.length > 0 ? await withLetters(drawn.pixels, size, missing) : drawn.pixels;
    return sharp(pixels, { raw: { ...size, channels: 4 } })
      .flop(isMirrored)
      .removeAlpha();
  });
}

/** Hides the text that has been read already. Answers whether the page is mirrored. */
function prepareForOcr(pages: Pages, page: number): boolean {
  const found = pages.contentOf(page);
  const kind = kindOf(found);
  const known = isMisstored(kind) ? [] : found.graphics.texts;
  for (const text of known) pdfium.FPDFPageObj_SetIsActive(text, false);
  return kind === 'mirrored';
}

function draw(pages: Pages, page: number, { width, height }: Size, hasAdditions: boolean): Buffer {
  const bitmap = pdfium.FPDFBitmap_Create(width, height, 0);
  pdfium.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, WHITE);
  const flags = RENDER.asRgba | (hasAdditions ? RENDER.annotations : 0);
  const area = [0, 0, width, height, 0, flags] as const;
  pdfium.FPDF_RenderPageBitmap(bitmap, page, ...area);
  if (hasAdditions)
    pages.forms.with(page, (form) => pdfium.FPDF_FFLDraw(form, bitmap, page, ...area));
  const start = pdfium.FPDFBitmap_GetBuffer(bitmap);
  const pixels = Buffer.from(heap.HEAPU8.subarray(start, start + width * height * 4));
  pdfium.FPDFBitmap_Destroy(bitmap);
  return pixels;
}

/** A PDF may leave out its East Asian fonts, and PDFium has stand-ins only for Latin ones. */
function missingOn(page: number, { width, height }: Size): Missing[] {
  const onPicture = (x: number, y: number): [number, number] => {
    // It answers in whole pixels, so it is asked about a larger picture.
    pdfium.FPDF_PageToDevice(page, 0, 0, width * EM, height * EM, 0, x, y, OUT, OUT + 4);
    const [left, top] = new Int32Array(heap.HEAPU8.buffer, OUT, 2);
    return [left! / EM, top! / EM];
  };
  const text = raw.FPDFText_LoadPage(page);
  const missing: Missing[] = [];
  for (let index = 0, count = raw.FPDFText_CountChars(text); index < count; index++) {
    const code = raw.FPDFText_GetUnicode(text, index);
    if (code > 0xffff || !EAST_ASIAN.test(String.fromCharCode(code))) continue;
    const object = raw.FPDFText_GetTextObject(text, index);
    if (raw.FPDFFont_GetIsEmbedded(raw.FPDFTextObj_GetFont(object)) !== 0) continue;
    if (raw.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE) continue;
    raw.FPDFText_GetCharOrigin(text, index, OUT, OUT + 8);
    const [x, y] = outDoubles();
    raw.FPDFText_GetMatrix(text, index, OUT);
    const [a, b, c, d] = [0, 1, 2, 3].map(
      (at) => floatAt(at) * raw.FPDFText_GetFontSize(text, index),
    );
    const [origin, along, down] = [
      onPicture(x, y),
      onPicture(x + a!, y + b!),
      onPicture(x - c!, y - d!),
    ];
    const step = (to: number[]): [number, number] => [
      (to[0]! - origin[0]) / EM,
      (to[1]! - origin[1]) / EM,
    ];
    raw.FPDFText_GetFillColor(text, index, OUT, OUT + 4, OUT + 8, OUT + 12);
    const colour = `rgb(${[0, 4, 8].map((at) => heap.HEAPU8[OUT + at]).join()})`;
    missing.push({
      letter: String.fromCharCode(code),
      colour,
      transform: [...step(along), ...step(down), ...origin],
    });
  }
  raw.FPDFText_ClosePage(text);
  return missing;
}

async function withLetters(
  pixels: Buffer,
  { width, height }: Size,
  missing: Missing[],
): Promise<Buffer> {
  const { createCanvas, GlobalFonts, ImageData } = await import('@napi-rs/canvas');
  if (!GlobalFonts.has('Stand-in'))
    GlobalFonts.registerFromPath(createRequire(import.meta.url).resolve(STAND_IN), 'Stand-in');
  const context = createCanvas(width, height).getContext('2d');
  context.putImageData(new ImageData(new Uint8ClampedArray(pixels), width, height), 0, 0);
  context.font = `${EM}px "Noto Sans CJK JP", Stand-in`;
  for (const { letter, colour, transform } of missing) {
    context.setTransform(...transform);
    context.fillStyle = colour;
    context.fillText(letter, 0, 0);
  }
  return Buffer.from(context.getImageData(0, 0, width, height).data);
}
