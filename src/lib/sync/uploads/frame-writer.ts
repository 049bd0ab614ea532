import pLimit from 'p-limit';
import { encodeFrame, FRAME_HEADER_BYTES } from '#protocol/frames';
import { KiB } from '#protocol/limits';
import type { EngineDeps } from '../deps';
import type { Bytes } from './content';
import { LARGEST_FRAME, Pacer } from './pacer';

const WORTHWHILE_RATIO = 1.1;
const SMALLEST_DEFLATED = KiB;
/** Below this size a frame's time says more about the set-up than about the compressor. */
const SMALLEST_TIMED = 64 * KiB;
/** Bytes per millisecond, until measured. */
const ASSUMED_COMPRESSOR_RATE = 20_000;
const MOST_FRAMES_SKIPPED = 256;

export interface Outlet {
  stream: number;
  /** Outlets of one kind are taken to shrink alike, so that 1,000 photos are not each tried. */
  kind: string;
  isOpen: boolean;
  /** The server has read this stream up to `offset`, though perhaps not synced it. */
  onTaken(offset: number): void;
}

/** What is known of how well one kind of bytes shrinks. */
interface Shrinkage {
  ratio: number;
  misses: number;
  framesToSkip: number;
}

/** Cuts bytes into frames as the link has room, deflated where that pays. Streams take turns. */
export class FrameWriter {
  readonly #pacer: Pacer;
  readonly #oneAtATime = pLimit(1);
  readonly #shrinkage = new Map<string, Shrinkage>();
  /** Every frame is built here: fresh memory costs more than the copy. */
  readonly #frameSpace = new ArrayBuffer(FRAME_HEADER_BYTES + LARGEST_FRAME);
  #compressorRate = ASSUMED_COMPRESSOR_RATE;

  constructor(private readonly deps: EngineDeps) {
    this.#pacer = new Pacer(deps.platform.clock);
    deps.connection.closed.on(() => {
      this.#pacer.reset();
      this.#shrinkage.clear();
    });
    deps.connection.received.on((message) => {
      if (message.type === 'taken') this.#pacer.taken(message.bytes);
    });
  }

  /** Calls `onTurn` when the link has room for the first frame. */
  async write(outlet: Outlet, offset: number, bytes: Bytes, onTurn?: () => void): Promise<void> {
    for (let done = 0; done < bytes.length && outlet.isOpen;) {
      const at = done;
      done += await this.#oneAtATime(async () => {
        if (outlet.isOpen) await this.#pacer.room();
        if (at === 0) onTurn?.();
        return this.#writeFrame(outlet, offset + at, bytes.subarray(at));
      });
    }
  }

  async #writeFrame(outlet: Outlet, offset: number, rest: Bytes): Promise<number> {
    const shrinkage = this.#shrinkageOf(outlet);
    const tryDeflate = outlet.isOpen && this.#paysToDeflate(shrinkage, rest.length);
    const length = this.#pacer.frameBytes * (tryDeflate ? Math.min(4, shrinkage.ratio) : 1);
    const plain = rest.subarray(0, Math.min(LARGEST_FRAME, Math.floor(length)));
    const payload = tryDeflate ? await this.#deflate(plain, shrinkage) : plain;
    if (!outlet.isOpen) return 0;
    const { stream } = outlet;
    const deflated = payload !== plain;
    const frame = encodeFrame({ stream, offset, deflated, payload }, this.#frameSpace);
    // The callback must not hold on to the block while the frame is in flight.
    const end = offset + plain.length;
    this.#pacer.sent(frame.length, () => outlet.onTaken(end));
    this.deps.connection.send(frame);
    return plain.length;
  }

  /** Only while the link has a backlog, so that compressing never leaves it idle. */
  #paysToDeflate(shrinkage: Shrinkage, length: number): boolean {
    if (length < SMALLEST_DEFLATED || !this.#pacer.hasBacklog) return false;
    return this.#pacer.rate < this.#compressorRate && shrinkage.framesToSkip-- <= 0;
  }

  async #deflate(plain: Bytes, shrinkage: Shrinkage): Promise<Uint8Array> {
    const { platform } = this.deps;
    const startedAt = platform.clock.now();
    // A browser without the compressor sends plain bytes.
    const deflated = await platform.deflate(plain).catch(() => plain);
    if (plain.length >= SMALLEST_TIMED) {
      const rate = plain.length / Math.max(1, platform.clock.now() - startedAt);
      this.#compressorRate = 0.9 * this.#compressorRate + 0.1 * rate;
    }
    shrinkage.ratio = Math.max(1, plain.length / deflated.length);
    if (shrinkage.ratio >= WORTHWHILE_RATIO) {
      shrinkage.misses = 0;
      return deflated;
    }
    shrinkage.framesToSkip = Math.min(MOST_FRAMES_SKIPPED, 4 ** ++shrinkage.misses);
    return plain;
  }

  #shrinkageOf({ kind }: Outlet): Shrinkage {
    const shrinkage = this.#shrinkage.get(kind) ?? { ratio: 1, misses: 0, framesToSkip: 0 };
    this.#shrinkage.set(kind, shrinkage);
    return shrinkage;
  }
}
