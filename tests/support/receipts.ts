// Photos of receipts whose total a scripted model can read from the pixels: it is also printed as
// a row of black and white bars along the top.
import sharp from 'sharp';

const BARS = 16;
const [WIDTH, HEIGHT] = [3024, 4032];

/** Twelve megapixels, stored on its side with an orientation tag, as a phone's camera does. */
export async function receiptPhoto(cents: number) {
  const bars = [...cents.toString(2).padStart(BARS, '0')].map(
    (bit, at) => `<rect x="${at}" width="${bit}" height="2"/>`,
  );
  const receipt = `<svg width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${BARS} ${(BARS * HEIGHT) / WIDTH}">
    <rect width="100%" height="100%" fill="white"/>${bars.join('')}
    <text x="2" y="8" font-size="1.5">TOTAL ${(cents / 100).toFixed(2)}</text></svg>`;
  return sharp(Buffer.from(receipt)).rotate(270).withMetadata({ orientation: 6 }).jpeg().toBuffer();
}

/** Gives the right total only for an upright picture. */
export async function centsOn(photo: Buffer) {
  const { data, info } = await sharp(photo).greyscale().raw().toBuffer({ resolveWithObject: true });
  const bar = info.width / BARS;
  const bits = Array.from({ length: BARS }, (_, at) =>
    data[Math.round(bar) * info.width + Math.round((at + 0.5) * bar)]! < 128 ? 1 : 0,
  );
  return parseInt(bits.join(''), 2);
}
