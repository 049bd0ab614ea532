import { open, readdir, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { formatBytes } from '#protocol/format';
import { KiB, MiB } from '#protocol/limits';
import { newId } from '#protocol/schema';

const HEAD_BYTES = 10 * KiB;
const TAIL_BYTES = 20 * KiB;
const SAVED_BYTES = 64 * MiB;
const SAVED_OUTPUTS = 16;
const STREAMED_BYTES = 256 * KiB;
const STREAM_INTERVAL_MS = 50;
const THINNED_CHARS = 1000;
const THINNED_INTERVAL_MS = 1000;

/** Text that every provider and database takes: no terminal codes, no control characters. */
function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n\r]/gu, '');
}

/**
 * Passes on a command's output as it comes, a batch at a time. Once much has gone, it passes on
 * only the latest lines, and less often, so that a flood or a long job stays cheap to watch.
 */
export class LiveOutput {
  readonly #decoder = new StringDecoder();
  #room = STREAMED_BYTES;
  #batch = '';
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly onText?: (text: string) => void) {}

  add(bytes: Buffer): void {
    this.#batch += this.#decoder.write(bytes);
    this.#room -= bytes.length;
    const isThinned = this.#room < 0;
    if (isThinned && this.#batch.length > THINNED_CHARS) {
      this.#batch = `\n…\n${this.#batch.slice(-THINNED_CHARS).replace(/^(.*\n(?=.)|\p{Cs})/u, '')}`;
    }
    const interval = isThinned ? THINNED_INTERVAL_MS : STREAM_INTERVAL_MS;
    this.#timer ??= setTimeout(() => this.flush(), interval);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#batch) this.onText?.(printable(this.#batch));
    this.#batch = '';
  }
}

/** Keeps the head and tail of an output in memory, and one that is longer than both on disk. */
export class CapturedOutput {
  #head = Buffer.alloc(0);
  #tail = Buffer.alloc(0);
  #total = 0;
  #saved = 0;
  #file: FileHandle | undefined;
  readonly #path: string;

  constructor(private readonly folder: string) {
    this.#path = join(folder, `${Date.now()}-${newId().slice(0, 6)}.log`);
  }

  async add(bytes: Buffer): Promise<void> {
    const room = HEAD_BYTES - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, bytes.subarray(0, room)]);
    const tail = Buffer.concat([this.#tail, bytes.subarray(room)]);
    const before = this.#total;
    this.#total += bytes.length;
    this.#tail = tail.subarray(-TAIL_BYTES);
    if (tail.length <= TAIL_BYTES) return;
    if (before <= HEAD_BYTES + TAIL_BYTES) await this.#save(Buffer.concat([this.#head, tail]));
    else if (this.#saved === before) await this.#save(bytes);
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }

  text(): string {
    if (this.#total <= HEAD_BYTES + TAIL_BYTES) {
      return printable(Buffer.concat([this.#head, this.#tail]).toString());
    }
    // Neither cut may fall inside a character.
    const head = new StringDecoder().write(this.#head);
    const tail = this.#tail.toString().replace(/^\ufffd{1,3}/, '');
    const leftOut = formatBytes(this.#total - HEAD_BYTES - TAIL_BYTES);
    return printable(`${head}\n[${leftOut} left out. ${this.#whereTheRestIs()}]\n${tail}`);
  }

  #whereTheRestIs(): string {
    if (this.#saved === 0) return "The server's disk had no room for it.";
    const part = this.#saved < this.#total ? `first ${formatBytes(this.#saved)}` : 'whole output';
    return `For the ${part}, use ReadFile or grep on ${this.#path}`;
  }

  async #save(bytes: Buffer): Promise<void> {
    try {
      this.#file ??= await this.#create();
      const kept = bytes.subarray(0, SAVED_BYTES - this.#saved);
      await this.#file.appendFile(kept);
      this.#saved += kept.length;
    } catch {
      // A full disk ends the saving, not the command. The note says how much was kept.
    }
  }

  async #create(): Promise<FileHandle> {
    const stale = (await readdir(this.folder)).sort().slice(0, 1 - SAVED_OUTPUTS);
    await Promise.all(stale.map((name) => rm(join(this.folder, name), { force: true })));
    return open(this.#path, 'ax');
  }
}
