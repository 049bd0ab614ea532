import { deserialize } from 'node:v8';
import { hasCode } from '#protocol/errors';
import type { ToolImage } from '#protocol/tool-result';
import { UTF8 } from '../workspace/text/text-encoding';
import type { Format } from './formats';
import { LONGEST_SIDE, type PageView, type Printed, type Reworked, type Task } from './jobs';
import { linesOf } from './line-window';
import { noSuch } from './reader';
import type { Result } from './results';
import { failureNote, markedAsOcr, slotIn } from './scanned-pages';
import { textOf } from './text-file';

export interface Picture {
  mediaType: ToolImage['mediaType'];
  bytes: Buffer;
}

/** A reader gives a PNG or a JPEG. */
export function pictureOf(bytes: Buffer): Picture {
  const isPng = bytes.toString('latin1', 1, 4) === 'PNG';
  return { mediaType: isPng ? 'image/png' : 'image/jpeg', bytes };
}

export interface DocumentDeps {
  signal: AbortSignal;
  /** With `pdf`, which was made of the file, the task is done on that. */
  get: (task: Task, pdf?: Buffer) => Promise<Result>;
  ocrLanguages: () => Promise<Record<string, string>>;
}

/** One file as Markdown and pictures. Each is made on first use, so the file must stay open. */
export class Document {
  constructor(
    readonly format: Format,
    private readonly deps: DocumentDeps,
  ) {}

  /**
   * All of the Markdown, in pieces. A scan is read by OCR when its turn comes. With
   * `keepLineNumbers` its text takes one line, so that lines are numbered as ReadFile numbers them.
   */
  async *text({ keepLineNumbers = false } = {}): AsyncGenerator<string> {
    if (!this.mayHoldScans) return yield* this.draft();
    for await (const lines of linesOf(this.draft(), Infinity)) {
      let piece = '';
      for (const line of lines) {
        const page = slotIn(line);
        if (page === undefined) piece += `${line}\n`;
        else {
          yield piece;
          const text = await this.ocr(page);
          piece = `${keepLineNumbers ? text.replaceAll('\n', ' ') : text}\n`;
        }
      }
      yield piece;
    }
  }

  get mayHoldScans(): boolean {
    return this.format === 'pdf' || this.format === 'image';
  }

  /** The Markdown with a slot in place of each scan's text. */
  async *draft(): AsyncGenerator<string> {
    const result = await this.deps.get({ want: 'markdown' });
    if (Buffer.isBuffer(result)) return yield result.toString();
    try {
      yield* textOf(result, UTF8, this.deps.signal);
    } finally {
      await result.close();
    }
  }

  /** What OCR reads on a page, marked as such. Empty if it finds no words. */
  async ocr(page: number): Promise<string> {
    const languages = await this.deps.ocrLanguages();
    try {
      const text = String(await this.#bytes({ want: 'ocr', page, languages }));
      return text && markedAsOcr(text);
    } catch (error) {
      if (!hasCode(error, 'unreadable', 'too-large', 'timed-out')) throw error;
      return failureNote(error.message);
    }
  }

  /** A page of a PDF or an image. In other formats, what the text marks as `[Picture number]`. */
  async picture(number = 1, longestSide = LONGEST_SIDE): Promise<Picture> {
    return pictureOf(await this.#bytes({ want: 'picture', number, longestSide }));
  }

  /** A copy of a workbook to draw, with the results that it lacks. Nothing if the file will do. */
  async calculated(): Promise<Buffer | undefined> {
    const reply = await this.#bytes({ want: 'rework', rework: { kind: 'fill' } });
    return (deserialize(reply) as Reworked).bytes;
  }

  /** A page, a slide, or a sheet from `row` on. */
  async page(number: number, row?: number): Promise<PageView> {
    return deserialize(await this.#bytes({ want: 'page', number, row })) as PageView;
  }

  /** Taken from its PDF, so that the whole is laid out once and not for each page. */
  async wordPage(number: number): Promise<PageView> {
    const printed = await this.#printed().catch((error: unknown) => {
      if (!hasCode(error, 'unreadable')) throw error;
    });
    // What keeps it from being a PDF may lie on another page.
    if (!printed) return this.page(number);
    const { pdf, texts } = printed;
    if (number > texts.length) throw noSuch('page', number, texts.length);
    const bytes = await this.#bytes({ want: 'picture', number, longestSide: LONGEST_SIDE }, pdf);
    return {
      text: texts[number - 1],
      pictures: [{ of: `page ${number} of ${texts.length}`, bytes }],
    };
  }

  /** Of a Word file or a deck. */
  async pdf(): Promise<Buffer> {
    return (await this.#printed()).pdf;
  }

  async #printed(): Promise<Printed> {
    return deserialize(await this.#bytes({ want: 'pdf' })) as Printed;
  }

  async #bytes(task: Task, pdf?: Buffer): Promise<Buffer> {
    const result = await this.deps.get(task, pdf);
    return Buffer.isBuffer(result) ? result : result.readFile().finally(() => result.close());
  }
}
