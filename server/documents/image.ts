import { fileTypeFromBuffer } from 'file-type';
import sharp, { type Sharp } from 'sharp';
import { pageMark } from '#protocol/document-marks';
import { HoldallError, messageOf } from '#protocol/errors';
import { MiB } from '#protocol/limits';
import { noSuch, type Reader } from './reader';
import { ocrSlot } from './scanned-pages';

const LARGEST_PNG_BYTES = MiB;
const MOST_PIXELS = 250e6;
const CLASSIC_TIFF = 42;
const RESOLUTION_TAGS = [282, 283];

// Each picture is read once, so a cache would only hold memory.
sharp.cache(false);

export const reader: Reader = {
  async markdown(bytes) {
    const count = await pagesOf(bytes);
    if (count === 1) return `${ocrSlot(1)}\n`;
    const pages = Array.from({ length: count }, (_, index) => index + 1);
    return pages.map((page) => `${pageMark(page, count, 'a scan')}\n${ocrSlot(page)}\n`).join('');
  },
  picture: (bytes, { number }) => openImage(bytes, number),
};

const isBmp = async (bytes: Buffer): Promise<boolean> =>
  (await fileTypeFromBuffer(bytes))?.ext === 'bmp';

/** The frames of an animation are no pages. */
async function pagesOf(bytes: Buffer): Promise<number> {
  if (await isBmp(bytes)) return 1;
  const about = await sharp(bytes, { limitInputPixels: false }).metadata().catch(damaged);
  assertSize(about.width, about.height);
  return about.format === 'tiff' ? (about.pages ?? 1) : 1;
}

/** Upright. sharp's own build has no decoder for BMP or for the HEVC in a HEIC photo. */
export async function openImage(bytes: Buffer, page = 1): Promise<Sharp> {
  const count = await pagesOf(bytes);
  if (page > count) throw noSuch('page', page, count);
  if (await isBmp(bytes)) return decodeBmp(bytes).catch(damaged);
  const options = { failOn: 'truncated', page: page - 1, limitInputPixels: MOST_PIXELS } as const;
  const image = sharp(bytes, options);
  const { compression, format } = await image.metadata();
  if (format === 'tiff') return withSquarePixels(image.rotate(), pixelShapeOf(bytes));
  if (compression !== 'hevc') return image.rotate();
  const { default: decodeHeic } = await import('heic-decode');
  const { data, width, height } = await decodeHeic({ buffer: bytes }).catch(damaged);
  return sharp(data, { raw: { width, height, channels: 4 } });
}

/** A fax has half as many lines to the inch as it has dots, and would look squashed. */
async function withSquarePixels(image: Sharp, tallness: number): Promise<Sharp> {
  if (!(tallness > 1.5 && tallness < 2.5)) return image;
  const { width, height } = await image.metadata();
  const stretched = image.resize(width, Math.round(height * tallness), { fit: 'fill' });
  return sharp(await stretched.png({ compressionLevel: 1 }).toBuffer().catch(damaged));
}

/** A pixel's height over its width, on a TIFF's first page. sharp gives only one resolution. */
function pixelShapeOf(tiff: Buffer): number {
  const view = new DataView(tiff.buffer, tiff.byteOffset, tiff.length);
  const isLittle = tiff[0] === 0x49;
  const [u16, u32] = [
    (at: number) => view.getUint16(at, isLittle),
    (at: number) => view.getUint32(at, isLittle),
  ];
  if (u16(2) !== CLASSIC_TIFF) return 1;
  const entries = Array.from({ length: u16(u32(4)) }, (_, index) => u32(4) + 2 + index * 12);
  const [across, down] = RESOLUTION_TAGS.map((tag) => {
    const entry = entries.find((at) => u16(at) === tag);
    const at = entry ? u32(entry + 8) : Infinity;
    return at + 8 <= tiff.length ? u32(at) / u32(at + 4) : NaN;
  });
  return across! / down!;
}

async function decodeBmp(bytes: Buffer): Promise<Sharp> {
  assertSize(bytes.readInt32LE(18), Math.abs(bytes.readInt32LE(22)));
  const { decode } = await import('bmp-ts');
  const { data, width, height } = decode(bytes, { toRGBA: true });
  // Nearly every program leaves a BMP's alpha at zero, and means opaque.
  for (let at = 3; at < data.length; at += 4) data[at] = 255;
  return sharp(data, { raw: { width, height, channels: 4 } });
}

function assertSize(width: number, height: number): void {
  if (width * height <= MOST_PIXELS) return;
  const limit = `the limit is ${MOST_PIXELS / 1e6} million`;
  throw new HoldallError('too-large', `This image has ${width} × ${height} pixels, and ${limit}`);
}

function damaged(cause: unknown): never {
  if (cause instanceof HoldallError) throw cause;
  const detail = messageOf(cause).split('\n')[0];
  const message = `This image cannot be read, as it is damaged or cut off (${detail})`;
  throw new HoldallError('unreadable', message, { cause });
}

/** Scaled down and opaque. What is light on a transparent ground gets a dark one, to stay legible. */
export async function fitted(image: Sharp, longestSide: number): Promise<Sharp> {
  const { data, info } = await image
    .resize(longestSide, longestSide, { fit: 'inside', withoutEnlargement: true })
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true })
    .catch(damaged);
  const { width, height, channels } = info;
  const pixels = sharp(data, { raw: { width, height, channels } });
  return channels === 4 ? pixels.flatten({ background: isLight(data) ? '#333' : 'white' }) : pixels;
}

function isLight(rgba: Buffer): boolean {
  let [light, dark] = [0, 0];
  for (let at = 0; at < rgba.length; at += 4) {
    if (rgba[at]! + rgba[at + 1]! + rgba[at + 2]! > 600) light += rgba[at + 3]!;
    else dark += rgba[at + 3]!;
  }
  return light > dark;
}

/** Without metadata. Drawings stay lossless while that keeps them small. */
export async function reduce(image: Sharp, longestSide: number): Promise<Buffer> {
  const { format } = await image.metadata();
  const reduced = await fitted(image, longestSide);
  const png = format === 'jpeg' ? undefined : await reduced.clone().png().toBuffer();
  return png && png.length <= LARGEST_PNG_BYTES ? png : reduced.jpeg({ quality: 85 }).toBuffer();
}
