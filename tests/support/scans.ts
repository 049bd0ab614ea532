import sharp from 'sharp';

/** A PNG of one printed line, which only OCR can read. */
export function scanOf(text: string) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="300">
    <rect width="100%" height="100%" fill="white"/>
    <text x="60" y="160" font-family="sans-serif" font-size="48">${text}</text></svg>`;
  return sharp(Buffer.from(svg)).png().toBuffer();
}

/** A PDF whose one page is such a picture, as a scanner saves it. */
export async function scannedPdfOf(text: string) {
  const jpeg = await sharp(await scanOf(text))
    .flatten()
    .jpeg()
    .toBuffer();
  const stream = (facts: string, data: string) =>
    `<<${facts}/Length ${data.length}>>\nstream\n${data}\nendstream`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    '<</Type/Pages/Kids[3 0 R]/Count 1>>',
    '<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 150]/Contents 4 0 R/Resources<</XObject<</Scan 5 0 R>>>>>>',
    stream('', '600 0 0 150 0 0 cm /Scan Do'),
    stream(
      '/Subtype/Image/Width 1200/Height 300/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode',
      jpeg.toString('latin1'),
    ),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R>>\n%%EOF`, 'latin1');
}
