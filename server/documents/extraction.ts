import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { ToolImage } from '#protocol/tool-result';
import { programArguments } from '../storage/programs';
import { OUTPUT_FD, type DocumentFormat, type Format } from './formats';

export interface ExtractionLimits {
  fileBytes: number;
  memoryBytes: number;
  seconds: number;
}

const DEFAULT_LIMITS: ExtractionLimits = { fileBytes: 200e6, memoryBytes: 768e6, seconds: 60 };
const NOUNS: Record<Format, string> = {
  pdf: 'PDF',
  docx: 'Word document',
  xlsx: 'workbook',
  image: 'image',
};
const INSTEAD = 'Work on it in parts with RunPython or ExecuteCommand.';

/** Parses untrusted files in a child process, one at a time, within limits of time and memory. */
export class Extraction {
  readonly #queue = pLimit(1);
  readonly #limits: ExtractionLimits;

  constructor(limits: Partial<ExtractionLimits> = {}) {
    this.#limits = { ...DEFAULT_LIMITS, ...limits };
  }

  /** Hands a document's text to `read`. Parsing ends as soon as `read` has had enough. */
  text<T>(
    file: FileHandle,
    format: DocumentFormat,
    signal: AbortSignal | undefined,
    read: (text: AsyncIterable<string>) => Promise<T>,
  ): Promise<T> {
    return this.#queue(() => read(decode(this.#extract(file, format, signal))));
  }

  /** The file as a picture, or with `page`, that page of a PDF. */
  async image(file: FileHandle, signal: AbortSignal, page?: number): Promise<ToolImage> {
    const format = page ? 'pdf' : 'image';
    const bytes = await this.#queue(() => buffer(this.#extract(file, format, signal, page)));
    const isPng = bytes.toString('latin1', 1, 4) === 'PNG';
    return { mediaType: isPng ? 'image/png' : 'image/jpeg', base64: bytes.toString('base64') };
  }

  async *#extract(
    file: FileHandle,
    format: Format,
    signal?: AbortSignal,
    page = 0,
  ): AsyncGenerator<Buffer> {
    const { fileBytes, memoryBytes, seconds } = this.#limits;
    const noun = NOUNS[format];
    if ((await file.stat()).size > fileBytes) {
      throw new HoldallError(
        'too-large',
        `This ${noun} is over ${formatBytes(fileBytes)}. ${INSTEAD}`,
      );
    }
    signal?.throwIfAborted();
    const child = spawn(
      process.execPath,
      [...programArguments('documents/extractor'), format, String(memoryBytes), String(page)],
      {
        env: {},
        stdio: ['ignore', 'ignore', 'pipe', file.fd, 'pipe'],
        timeout: seconds * 1000,
        killSignal: 'SIGKILL',
      },
    );
    const end = (): void => void child.kill('SIGKILL');
    signal?.addEventListener('abort', end);
    let complaint = '';
    child.stderr?.on(
      'data',
      (bytes: Buffer) => (complaint = (complaint + String(bytes)).slice(-500)),
    );
    const closed = once(child, 'close');
    try {
      await once(child, 'spawn');
      yield* child.stdio[OUTPUT_FD] as Readable;
      await closed;
      signal?.throwIfAborted();
      if (child.killed) {
        throw new HoldallError(
          'timed-out',
          `This ${noun} takes over ${seconds} s to read. ${INSTEAD}`,
        );
      }
      if (child.signalCode) {
        throw new HoldallError(
          'too-large',
          `This ${noun} needs too much memory to read. ${INSTEAD}`,
        );
      }
      if (child.exitCode !== 0) {
        const reason = complaint.trim().split('\n').at(-1);
        throw new HoldallError('unreadable', `This ${noun} cannot be read: ${reason}`);
      }
    } finally {
      signal?.removeEventListener('abort', end);
      end();
      await closed;
    }
  }
}

async function* decode(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  for await (const chunk of chunks) yield decoder.decode(chunk, { stream: true });
}
