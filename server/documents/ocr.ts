import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import type { Sharp } from 'sharp';
import { createWorker, OEM, PSM, type Line, type Worker } from 'tesseract.js';
import { fitted } from './image';
import { layOut } from './layout/layout';
import type { Word } from './layout/rows';
import { Tables } from './layout/tables';

/** An A4 page at 200 dots an inch. */
export const OCR_SIDE = 2340;
/** Out of 100, as Tesseract rates a word. */
const SURE = 70;
const LEGIBLE = 35;

let loaded: { key: string; worker: Worker } | undefined;

/** The words in a picture, laid out as a PDF's are. Empty for a picture of anything else. */
export async function recognize(image: Sharp, languages: Record<string, string>): Promise<string> {
  const worker = await workerFor(languages);
  const grey = (await fitted(image, OCR_SIDE)).greyscale();
  const read = async (angle: number, mode: PSM): Promise<Line[]> => {
    await worker.setParameters({ tessedit_pageseg_mode: mode });
    const png = await grey.clone().rotate(angle).png({ compressionLevel: 0 }).toBuffer();
    const { data } = await worker.recognize(png, { rotateAuto: true }, { blocks: true });
    const paragraphs = (data.blocks ?? []).flatMap((block) => block.paragraphs);
    return paragraphs.flatMap(({ lines }) => lines).filter(({ words }) => words.length > 0);
  };

  // Reading the page as one block loses no lone number of a table, but finds words in any texture.
  let best = await read(0, PSM.AUTO);
  if (best.length === 0) return '';
  best = await read(0, PSM.SINGLE_BLOCK);
  for (const angle of [90, 270, 180]) {
    if (lettersIn(best, SURE) > lettersIn(best, 0) / 2) break;
    const other = await read(angle, PSM.SINGLE_BLOCK);
    if (lettersIn(other, SURE) > lettersIn(best, SURE)) best = other;
  }
  if (lettersIn(best, SURE) < Math.max(3, lettersIn(best, 0) / 5) || isNoise(best)) return '';
  const markdown = new Tables().finish(layOut(wordsOf(best)));
  return markdown.replace(/\[illegible\](\s+\[illegible\])+/g, '[illegible]');
}

/** Specks are read as words of a letter or two, and with confidence, so those do not count. */
function lettersIn(lines: Line[], leastConfidence: number): number {
  return lines
    .flatMap(({ words }) => words)
    .filter(({ confidence }) => confidence >= leastConfidence)
    .map(({ text }) => text.match(/[\p{L}\p{N}.,]{3,}|\p{Lo}+/gu)?.join('').length ?? 0)
    .reduce((sum, letters) => sum + letters, 0);
}

/** A script that no model knows is read as a scatter of single signs. */
function isNoise(lines: Line[]): boolean {
  const words = lines.flatMap((line) => line.words);
  const real = words.filter(({ text }) => /[\p{L}\p{N}.,]{3}|\p{Lo}|^\d\d$/u.test(text));
  return words.length >= 5 && real.length < words.length / 5;
}

/** A word gets the height of its line, as its own ink may be lower or higher. */
function wordsOf(lines: Line[]): Word[] {
  let order = 0;
  return lines.flatMap(({ words, baseline, rowAttributes }) => {
    const bottom = (baseline.y0 + baseline.y1) / 2;
    const top = bottom - Math.max(1, rowAttributes.rowHeight * 1.15);
    return words.map(({ text, confidence, bbox }) => ({
      text: confidence >= LEGIBLE ? text.replace(/\p{Cc}/gu, '') : '[illegible]',
      left: bbox.x0,
      right: bbox.x1,
      top,
      bottom,
      order: order++,
    }));
  });
}

async function workerFor(languages: Record<string, string>): Promise<Worker> {
  const key = JSON.stringify(languages);
  if (loaded?.key === key) return loaded.worker;
  await loaded?.worker.terminate();
  loaded = undefined;
  const worker = await new Promise<Worker>((resolve, reject) => {
    const options = { cacheMethod: 'none', errorHandler: reject };
    createWorker([], OEM.LSTM_ONLY, options).then(resolve, reject);
  });
  // Tesseract.js would load all models from one folder, and a reader cannot make one.
  for (const [code, path] of Object.entries(languages)) {
    const model = await readFile(path);
    const isPacked = model[0] === 0x1f && model[1] === 0x8b;
    await worker.FS('writeFile', [`${code}.traineddata`, isPacked ? gunzipSync(model) : model]);
  }
  // Given an object, it fetches nothing, and takes `data` for the names of the models to use.
  await worker.reinitialize([{ code: 'names', data: Object.keys(languages).join('+') }]);
  loaded = { key, worker };
  return worker;
}
