// Word files, decks and workbooks as they look. For the reader process only.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { serialize } from 'node:v8';
import { fontFiles } from '@silurus/ooxml';
import { chartEx } from '@silurus/ooxml/chart-ex';
import { math } from '@silurus/ooxml/math';
import { regionMap } from '@silurus/ooxml/region-map';
import { threeD } from '@silurus/ooxml/three-d';
import { tiff } from '@silurus/ooxml/tiff';
import { HoldallError } from '#protocol/errors';
import { FONT_FACES, FONT_SUBSTITUTIONS } from '#protocol/office-files';
import type { DrawingTask } from '../jobs';
import { Archive } from '../office/archive';
import { readOffice } from '../office/read-office';
import { addFont, asInBrowser } from './browser-globals';
import { drawable } from './drawable';
import { openDeck, openWord, viewOfPage, type Pages } from './pages';
import { print } from './pdf';
import { viewOfSheet } from './sheet';

/** For a font that has no stand-in of its own. A server may have no fonts at all. */
const GENERIC: Record<string, string> = {
  Arimo: 'sans-serif',
  Tinos: 'serif',
  Cousine: 'monospace',
};

const faces = FONT_FACES.map(({ file, ...face }) => {
  const bytes = readFileSync(createRequire(import.meta.url).resolve(file));
  const generic = GENERIC[face.family];
  if (generic) addFont(bytes, generic);
  return { ...face, data: new Uint8Array(bytes).buffer };
});
const fonts = [fontFiles({ faces, substitutions: FONT_SUBSTITUTIONS })];
/** Left to itself, the engine for equations would be loaded by a script element. */
const loadMathJax = async (): Promise<void> => {
  await import(new URL('mathjax-stix2.js', import.meta.resolve('@silurus/ooxml/math')).href);
};
const OPTIONS = { math: { ...math, loadMathJax }, fonts, chartEx, regionMap, threeD, tiff };

/** A `Printed` or a `PageView`, serialized. */
export async function draw(bytes: Buffer, task: DrawingTask): Promise<Buffer> {
  const main = await mainPartOf(bytes);
  const source = new Uint8Array(bytes).buffer;
  const use = async (pages: Pages): Promise<Buffer> => {
    try {
      return serialize(await (task.want === 'pdf' ? print(pages) : viewOfPage(pages, task.number)));
    } finally {
      pages.close();
    }
  };
  return asInBrowser(async () => {
    if (main.startsWith('word/')) return use(await openWord(source, OPTIONS));
    if (main.startsWith('ppt/')) return use(await openDeck(source, OPTIONS));
    if (task.want === 'pdf' || !/^xl\/.*\.xml$/.test(main)) throw notDrawable(task);
    const calculated = new Uint8Array((await drawable(bytes)).bytes ?? bytes).buffer;
    return serialize(await viewOfSheet(calculated, OPTIONS, task));
  });
}

/** Empty for a file that is no Office Open XML package, whatever its name says. */
async function mainPartOf(bytes: Buffer): Promise<string> {
  if (bytes.toString('latin1', 0, 2) === 'PK') return (await Archive.open(bytes)).mainPart();
  // For its refusal, if the file is damaged or has a password.
  await readOffice(bytes, 'file');
  return '';
}

function notDrawable({ want }: DrawingTask): HoldallError {
  const can =
    want === 'pdf' ? 'DOCX and PPTX can be saved as PDF' : 'DOCX, PPTX and XLSX are drawn';
  return new HoldallError('unreadable', `This file is in another format: only ${can}.`);
}
