import { mkdir, readdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const MODEL = /^(\w+)\.traineddata(\.gz)?$/;
const ENGLISH = '@tesseract.js-data/eng/4.0.0_best_int/eng.traineddata.gz';

/** English comes with Holdall. Any other language is a Tesseract model in `folder`. */
export class OcrLanguages {
  constructor(private readonly folder: string) {}

  /** A reader sees a model that is added later only if the folder was there when it started. */
  async ensureFolder(): Promise<string> {
    await mkdir(this.folder).catch(() => undefined);
    return this.folder;
  }

  /** Each model's path by its language's code. */
  async files(): Promise<Record<string, string>> {
    const files: Record<string, string> = { eng: createRequire(import.meta.url).resolve(ENGLISH) };
    for (const name of (await readdir(this.folder).catch(() => [])).sort()) {
      const [, code] = MODEL.exec(name) ?? [];
      if (code) files[code] = join(this.folder, name);
    }
    return files;
  }
}
