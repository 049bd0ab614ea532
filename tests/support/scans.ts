import sharp from 'sharp';

/** A PNG of one printed line, which only OCR can read. */
export function scanOf(text: string) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="300">
    <rect width="100%" height="100%" fill="white"/>
    <text x="60" y="160" font-family="sans-serif" font-size="48">${text}</text></svg>`;
  return sharp(Buffer.from(svg)).png().toBuffer();
}
