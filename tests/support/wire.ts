import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** How far ahead of the wire a sender may get. It absorbs late timers, so the rate holds. */
const BUFFER_MS = 20;
const PACKET_MS = 2;
const SMALLEST_PACKET = 1460;

/** One direction of a link: a bottleneck that all connections share, and then a delay. */
export class Wire {
  bytesPerMs = Infinity;
  delayMs = 0;
  delivered = 0;
  #busyUntil = 0;
  #stall: { room: number; reached: () => void; waiting: (() => void)[] } | undefined;

  stallAfter(bytes: number) {
    const waiting = this.#stall?.waiting ?? [];
    return new Promise<void>((reached) => {
      this.#stall = { room: bytes, reached, waiting: [] };
      for (const resume of waiting) resume();
    });
  }

  release() {
    const waiting = this.#stall?.waiting ?? [];
    this.#stall = undefined;
    for (const resume of waiting) resume();
  }

  /** Resolves when `from` has ended and all that it sent is through. */
  async carry(from: Socket, to: Socket, isLive: () => boolean) {
    let arrivals = Promise.resolve();
    const arriveAt = (time: number, arrive: () => void) => {
      arrivals = arrivals.then(async () => {
        if (time > performance.now()) await sleep(Math.ceil(time - performance.now()));
        if (isLive() && !to.destroyed) arrive();
      });
    };

    for await (const chunk of from.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      const size = Math.max(SMALLEST_PACKET, Math.floor(this.bytesPerMs * PACKET_MS));
      for (let at = 0; at < chunk.length && !to.destroyed; at += size) {
        const packet = chunk.subarray(at, at + size);
        if (this.#stall && isLive()) await this.#pass(packet.length);
        if (!isLive()) break;
        this.#busyUntil =
          Math.max(this.#busyUntil, performance.now()) + packet.length / this.bytesPerMs;
        arriveAt(this.#busyUntil + this.delayMs, () => {
          this.delivered += packet.length;
          to.write(packet);
        });
        const backlog = this.#busyUntil - performance.now();
        if (backlog > BUFFER_MS) await sleep(backlog - BUFFER_MS + PACKET_MS);
      }
      if (to.writableNeedDrain) await drained(to);
    }
    arriveAt(performance.now() + this.delayMs, () => to.end());
    await arrivals;
    if (isLive() && !to.destroyed && !to.writableFinished) await drained(to);
  }

  async #pass(bytes: number) {
    while (this.#stall && this.#stall.room <= 0) {
      const { waiting } = this.#stall;
      await new Promise<void>((resume) => waiting.push(resume));
    }
    if (this.#stall && (this.#stall.room -= bytes) <= 0) this.#stall.reached();
  }
}

function drained(socket: Socket) {
  const events = ['drain', 'finish', 'close'];
  return new Promise<void>((resolve) => {
    const done = () => {
      for (const event of events) socket.off(event, done);
      resolve();
    };
    for (const event of events) socket.on(event, done);
  });
}
