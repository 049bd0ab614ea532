import { fromProblem } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import { KiB } from '#protocol/limits';
import { Landed, type SyncMessage, type ServerMessage } from '#protocol/messages';
import type { UploadRecord } from '$lib/store/records';
import type { Connection } from '../connection';
import type { FrameWriter, Outlet } from './frame-writer';
import type { Sources } from './sources';

/** Up to this size, sending a file costs less than asking whether the server has it. */
const SMALL_FILE_BYTES = 32 * KiB;
/** Blocks announced beyond the one being sent, so that the answer is there when it is needed. */
export const BLOCKS_AHEAD = 3;
/** The same while the server has the blocks, when nothing but the answers is waited for. */
const KNOWN_BLOCKS_AHEAD = 24;

export interface TransferDeps {
  connection: Connection;
  sources: Sources;
  frames: FrameWriter;
  blockBytes: number;
}

export interface TransferPlan {
  upload: UploadRecord;
  start: SyncMessage<'start'>;
  /** Where the last attempt got to. The server decides; this only saves a round trip. */
  likelyOffset: number;
  /** Check each block against its hash before sending it. */
  distrustSource: boolean;
  onProgress(offset: number): void;
  onEnd(ending: Ending): void;
}

export type Ending = { landed: Landed } | { error: unknown };

/** One attempt at one upload, from `start` to `complete` or the first error. */
export class Transfer implements Outlet {
  readonly stream: number;
  readonly kind: string;
  isOpen = true;

  #offset?: number;
  #reached = 0;
  readonly #hashes = new Map<number, Promise<string>>();
  readonly #present = new Map<number, boolean>();
  #wake?: () => void;

  constructor(
    private readonly deps: TransferDeps,
    private readonly plan: TransferPlan,
  ) {
    this.stream = plan.start.stream;
    this.kind = plan.upload.chipId + extensionOf(plan.upload.name);
    this.#run().catch((error: unknown) => {
      // An early `end` is refused, and that frees the stream, its open file and its disk space.
      this.#send({ type: 'end', stream: this.stream });
      this.#end({ error });
    });
  }

  receive(message: ServerMessage): void {
    if (message.type === 'have') this.#present.set(message.index, message.present);
    else if (message.type === 'error') this.#end({ error: fromProblem(message) });
    else if (message.type === 'complete') this.#end({ landed: Landed.parse(message) });
    else if (message.type === 'progress') {
      this.#offset ??= message.offset;
      this.onTaken(message.offset);
    }
    this.#wake?.();
  }

  onTaken(offset: number): void {
    if (!this.isOpen) return;
    this.#reached = Math.max(this.#reached, offset);
    this.plan.onProgress(this.#reached);
  }

  /** Stops without an ending. What the server has staged stays there. */
  abandon(): void {
    this.isOpen = false;
    this.#wake?.();
  }

  #end(ending: Ending): void {
    if (!this.isOpen) return;
    this.abandon();
    this.plan.onEnd(ending);
  }

  async #run(): Promise<void> {
    const small = await this.#readIfSmall();
    const start = (): void => this.#send({ ...this.plan.start, hash: small?.hash });
    // With its bytes, or the server would open hundreds of files before it wrote to the first.
    if (small) await this.deps.frames.write(this, 0, small.bytes, start);
    else {
      start();
      if (this.plan.upload.size > 0) await this.#sendBlocks();
    }
    this.#send({ type: 'end', stream: this.stream });
  }

  /** A failure here is left to the long way, which first hears whether the file has landed. */
  async #readIfSmall(): Promise<{ hash: string; bytes: Uint8Array<ArrayBuffer> } | undefined> {
    const { size } = this.plan.upload;
    // Most files of a folder that is dropped again are there already, so it pays to ask.
    if (this.plan.start.folder?.update) return;
    if (size === 0 || size > Math.min(SMALL_FILE_BYTES, this.deps.blockBytes / 2)) return;
    try {
      return {
        hash: await this.deps.sources.hash(this.plan.upload, 0),
        bytes: await this.#read(0),
      };
    } catch {
      return undefined;
    }
  }

  async #sendBlocks(): Promise<void> {
    const { blockBytes, frames, sources } = this.deps;
    this.#announceFrom(Math.floor(this.plan.likelyOffset / blockBytes), 1);
    let offset = await this.#until(() => this.#offset);

    while (offset < this.plan.upload.size) {
      const index = Math.floor(offset / blockBytes);
      this.#announceFrom(index, 0);
      await this.#hashes.get(index);
      this.#announceFrom(index, this.#present.get(index - 1) ? KNOWN_BLOCKS_AHEAD : BLOCKS_AHEAD);
      if (await this.#until(() => this.#present.get(index))) {
        this.#send({ type: 'copy', stream: this.stream, index });
        this.onTaken(offset);
      } else {
        const bytes = await this.#read(index);
        await frames.write(this, offset, bytes.subarray(offset - index * blockBytes));
      }
      if (this.isOpen) sources.release(this.plan.upload, index);
      offset = (index + 1) * blockBytes;
    }
  }

  #announceFrom(first: number, ahead: number): void {
    const { sources } = this.deps;
    const last = Math.min(first + ahead, sources.blockCount(this.plan.upload) - 1);
    for (let index = first; index <= last && this.isOpen; index++) {
      if (this.#hashes.has(index)) continue;
      // However far ahead the hashes run, only a few blocks are being read.
      const earlier = this.#hashes.get(index - BLOCKS_AHEAD - 1);
      const hash = Promise.allSettled([earlier]).then(() => sources.hash(this.plan.upload, index));
      this.#hashes.set(index, hash);
      hash.then(
        (hash) => this.#send({ type: 'block', stream: this.stream, index, hash }),
        // It counts only if this block's turn comes, and is thrown then.
        () => undefined,
      );
    }
  }

  async #read(index: number): Promise<Uint8Array<ArrayBuffer>> {
    const { upload, distrustSource } = this.plan;
    const { sources } = this.deps;
    return sources.read(
      upload,
      index,
      distrustSource ? await sources.hash(upload, index) : undefined,
    );
  }

  async #until<T>(answer: () => T | undefined): Promise<T> {
    while (this.isOpen) {
      const value = answer();
      if (value !== undefined) return value;
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    throw new Error('The transfer has ended');
  }

  #send(message: SyncMessage<'start' | 'block' | 'copy' | 'end'>): void {
    if (this.isOpen) this.deps.connection.send(message);
  }
}
