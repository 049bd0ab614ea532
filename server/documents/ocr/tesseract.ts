import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';
import { createWorker, OEM, type Line, type PSM, type Worker } from 'tesseract.js';
import type { Grey } from './ink';

const SETTINGS = {
  user_defined_dpi: '300',
  // The print is black by now.
  tessedit_do_invert: '0',
  min_characters_to_try: '20',
};
const resolve = createRequire(import.meta.url).resolve;

/** The engine, on a thread of its own. It holds one set of languages at a time. */
export class Tesseract {
  /** The models that the owner has added, by their codes. */
  added: Record<string, string> = {};
  readonly #written = new Set<string>();
  #languages = '';

  private constructor(private readonly worker: Worker) {}

  static start(): Promise<Tesseract> {
    return new Promise((done, fail) => {
      const options = { cacheMethod: 'none', legacyCore: true, errorHandler: fail };
      createWorker([], OEM.LSTM_ONLY, options).then((worker) => done(new Tesseract(worker)), fail);
    });
  }

  /** Each word is read in the first language, and then in the others until one is sure of it. */
  async use(codes: string[]): Promise<void> {
    const languages = [...new Set(codes)].join('+');
    if (languages === this.#languages) return;
    // Tesseract.js would load all models from one folder, and a reader cannot make one.
    for (const code of codes) {
      const path =
        this.added[code] ??
        resolve(`@tesseract.js-data/${code}/4.0.0_best_int/${code}.traineddata.gz`);
      if (this.#written.has(path)) continue;
      const model = await readFile(path);
      const isPacked = model[0] === 0x1f && model[1] === 0x8b;
      await this.worker.FS('writeFile', [
        `${code}.traineddata`,
        isPacked ? gunzipSync(model) : model,
      ]);
      this.#written.add(path);
    }
    // Given an object, it fetches nothing, and takes `data` for the names of the models to use.
    const mode = languages === 'osd' ? OEM.TESSERACT_ONLY : OEM.LSTM_ONLY;
    await this.worker.reinitialize([{ code: 'names', data: languages }], mode);
    await this.worker.setParameters(SETTINGS);
    this.#languages = languages;
  }

  async read(picture: Grey, mode: PSM): Promise<Line[]> {
    await this.worker.setParameters({ tessedit_pageseg_mode: mode });
    const { data } = await this.worker.recognize(
      fileOf(picture),
      {},
      { blocks: true, text: false },
    );
    return (data.blocks ?? [])
      .flatMap(({ paragraphs }) => paragraphs)
      .flatMap(({ lines }) => lines);
  }

  /** Such as "Cyrillic". Nothing if it cannot tell. */
  async scriptOf(picture: Grey): Promise<string | undefined> {
    await this.use(['osd']);
    const { data } = await this.worker.detect(fileOf(picture));
    // Its trust in the script says little, but it finds the way up only in a script that it knows.
    return ((data.orientation_confidence ?? 0) > 2.5 && data.script) || undefined;
  }
}

function fileOf({ width, height, pixels }: Grey): Buffer {
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), pixels]);
}
