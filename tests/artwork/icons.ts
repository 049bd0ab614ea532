// Renders the PNG icons from static/icons/icon.svg: npx tsx tests/artwork/icons.ts
import { readFile } from 'node:fs/promises';
import sharp from 'sharp';

const FOLDER = 'static/icons';
const rounded = await readFile(`${FOLDER}/icon.svg`, 'utf8');
// Android and iOS cut their own shape out of a full square.
const square = rounded.replace(/ rx="\d+"/, '');
// A maskable icon is only sure to show a centred circle of 80% of its width.
const maskable = square.replace('id="bag"', 'transform="translate(38.4 38.4) scale(.85)"');
// Android draws a notification's badge from the alpha channel alone.
const silhouette = rounded.replace(/<rect id="tile"[^>]*>/, '');

const ICONS = [
  ['icon-192', rounded, 192],
  ['icon-512', rounded, 512],
  ['maskable-512', maskable, 512],
  ['apple-touch-icon', square, 180],
  ['badge-96', silhouette, 96],
] as const;

for (const [name, svg, size] of ICONS) {
  await sharp(Buffer.from(svg)).resize(size).png({ palette: true }).toFile(`${FOLDER}/${name}.png`);
}
