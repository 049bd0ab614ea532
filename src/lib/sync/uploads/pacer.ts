import type { Clock } from '#protocol/clock';
import { KiB, MiB } from '#protocol/limits';

const SMALLEST_WINDOW = 16 * KiB;
const FIRST_WINDOW = 64 * KiB;
/** A new socket may be on a far slower network than the last. */
const LARGEST_INHERITED_WINDOW = 256 * KiB;
export const LARGEST_WINDOW = 16 * MiB;
export const LARGEST_FRAME = MiB;
/** The queue kept ahead of the link: enough to ride out a hiccup, short enough to chat through. */
const QUEUE_MS = 200;

interface Flight {
  /** The socket's total once this frame is taken. */
  end: number;
  sentAt: number;
  takenWhenSent: number;
  onTaken(): void;
}

/** Bounds the bytes in flight to what the link carries in a round trip, plus a short queue (U8). */
export class Pacer {
  /** Bytes per millisecond, as last measured. */
  rate = 0;
  #window = FIRST_WINDOW;
  #roundTripMs = Infinity;
  #sent = 0;
  #taken = 0;
  #flights: Flight[] = [];
  #wake?: () => void;

  constructor(private readonly clock: Clock) {}

  /** Several frames fit a window, so that a poor link still completes some before it is cut. */
  get frameBytes(): number {
    return Math.min(LARGEST_FRAME, Math.floor(this.#window / 4));
  }

  /** True while the link has enough queued to stay busy without us for a moment. */
  get hasBacklog(): boolean {
    return this.#sent - this.#taken >= this.#window / 2;
  }

  /** For one caller at a time. */
  async room(): Promise<void> {
    while (this.#sent - this.#taken >= this.#window) {
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  sent(bytes: number, onTaken: () => void): void {
    this.#sent += bytes;
    const sentAt = this.clock.now();
    this.#flights.push({ end: this.#sent, sentAt, takenWhenSent: this.#taken, onTaken });
  }

  taken(total: number): void {
    this.#taken = total;
    const waiting = this.#flights.findIndex(({ end }) => end > total);
    const arrived = this.#flights.splice(0, waiting < 0 ? Infinity : waiting);
    for (const flight of arrived) flight.onTaken();
    const last = arrived.at(-1);
    if (last) this.#measure(last);
    this.#wake?.();
  }

  /** The socket is gone, and with it all that was in flight. */
  reset(): void {
    const nothingArrived = this.#sent > 0 && this.#taken === 0;
    const inherited = Math.min(this.#window, LARGEST_INHERITED_WINDOW);
    this.#window = nothingArrived ? SMALLEST_WINDOW : inherited;
    this.#roundTripMs = Infinity;
    this.rate = this.#sent = this.#taken = 0;
    this.#flights = [];
    this.#wake?.();
  }

  #measure({ sentAt, takenWhenSent }: Flight): void {
    const elapsed = Math.max(1, this.clock.now() - sentAt);
    const rate = (this.#taken - takenWhenSent) / elapsed;
    this.rate = Math.max(rate, 0.75 * this.rate + 0.25 * rate);
    // At the smallest window the delay is the link's own, however much it has grown.
    const isQueueEmpty = this.#window === SMALLEST_WINDOW;
    this.#roundTripMs = isQueueEmpty ? elapsed : Math.min(elapsed, this.#roundTripMs);
    const window = this.rate * (this.#roundTripMs + QUEUE_MS);
    this.#window = Math.min(LARGEST_WINDOW, Math.max(SMALLEST_WINDOW, window));
  }
}
