import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { blake3, Blake3Hasher } from '@napi-rs/blake-hash';
import type { ReadableFile } from '../../storage/durable';
import { chunksOf } from '../disk/transfer';

export interface Fingerprint {
  size: number;
  /** `sha256:HEX` of the whole content. */
  hash: string;
  /** The BLAKE3 of each block. */
  blocks: string[];
}

/** Hashes content as it passes, both whole and by the block (U1). */
export class Digest {
  length = 0;
  readonly blocks: string[] = [];
  readonly #whole = createHash('sha256');
  readonly #block = new Blake3Hasher();
  #hash?: string;

  /** Given the content's `size`, the last block is listed as soon as it is whole. */
  constructor(
    private readonly blockBytes: number,
    private readonly size?: number,
  ) {}

  update(bytes: Uint8Array): void {
    this.#whole.update(bytes);
    for (let done = 0; done < bytes.length;) {
      const part = bytes.subarray(done, done + this.blockBytes - (this.length % this.blockBytes));
      this.#block.update(asBuffer(part));
      done += part.length;
      this.length += part.length;
      if (this.length % this.blockBytes === 0 || this.length === this.size) this.#closeBlock();
    }
  }

  /** Takes in the file from where this digest stands, up to `end` or the file's own end. */
  async read(file: FileHandle, end: number): Promise<this> {
    for await (const chunk of chunksOf(file, this.length, end)) this.update(chunk);
    return this;
  }

  /** No more bytes can follow. */
  finish(): Fingerprint {
    if (this.blocks.length * this.blockBytes < this.length) this.#closeBlock();
    this.#hash ??= `sha256:${this.#whole.digest('hex')}`;
    return { size: this.length, hash: this.#hash, blocks: this.blocks };
  }

  #closeBlock(): void {
    this.blocks.push(this.#block.digest('hex'));
    this.#block.reset();
  }
}

/** The SHA-256 alone, by which the catalogue and the history know a content. */
export async function hashOf(
  file: ReadableFile,
  size: number,
  signal?: AbortSignal,
): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunksOf(file, 0, size)) {
    signal?.throwIfAborted();
    hash.update(chunk);
  }
  return hash.digest('hex');
}

export function hashBlock(bytes: Uint8Array): string {
  return blake3(asBuffer(bytes)).toString('hex');
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
