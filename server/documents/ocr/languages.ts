import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HoldallError, messageOf } from '#protocol/errors';
import { OFFERED_LANGUAGES } from '#protocol/ocr';
import { newId } from '#protocol/schema';
import { fetchOut } from '../../storage/outbound';

const MODEL = /^(\w+)\.traineddata(\.gz)?$/;
const TESSDATA = 'https://raw.githubusercontent.com/tesseract-ocr/tessdata_fast/4.1.0';
const WAIT_MS = 60_000;

/** The languages that the owner has added, each a Tesseract model in `folder`. */
export class OcrLanguages {
  constructor(
    private readonly folder: string,
    private readonly source = TESSDATA,
  ) {}

  /** A reader sees a model that is added later only if the folder was there when it started. */
  async ensureFolder(): Promise<string> {
    await mkdir(this.folder).catch(() => undefined);
    return this.folder;
  }

  /** Each model's path by its language's code. */
  async files(): Promise<Record<string, string>> {
    const files: Record<string, string> = {};
    for (const name of (await readdir(this.folder).catch(() => [])).sort()) {
      const [, code] = MODEL.exec(name) ?? [];
      if (code) files[code] = join(this.folder, name);
    }
    return files;
  }

  async add(code: string): Promise<void> {
    if (!Object.hasOwn(OFFERED_LANGUAGES, code)) {
      throw new HoldallError('not-found', `OCR offers no language with the code "${code}"`);
    }
    const name = `${code}.traineddata`;
    const partial = join(await this.ensureFolder(), `${newId()}.partial`);
    try {
      const response = await fetchOut(`${this.source}/${name}`, undefined, WAIT_MS);
      if (!response.ok) throw new Error(`status ${response.status}`);
      await writeFile(partial, Buffer.from(await response.arrayBuffer()), { flush: true });
      await rename(partial, join(this.folder, name));
    } catch (cause) {
      await rm(partial, { force: true });
      const problem = `${OFFERED_LANGUAGES[code]} could not be fetched from GitHub (${messageOf(cause)})`;
      const advice = `Try again, or put ${name} in .agents/state/ocr on the server`;
      throw new HoldallError('unreachable', `${problem}. ${advice}`, { cause });
    }
  }
}
