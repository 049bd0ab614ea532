import { createHash } from 'node:crypto';

/** Every choice of a run comes from here, so its seed replays it. The generator is sfc32. */
export class Random {
  readonly #state: Int32Array;

  constructor(seed: number) {
    const digest = createHash('sha256').update(String(seed)).digest();
    this.#state = Int32Array.from([0, 4, 8, 12], (at) => digest.readInt32BE(at));
  }

  fraction() {
    const state = this.#state;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return (result >>> 0) / 2 ** 32;
  }

  below(limit: number) {
    return Math.floor(this.fraction() * limit);
  }

  chance(probability: number) {
    return this.fraction() < probability;
  }

  /** Every order of magnitude between the two is as likely as any other. */
  scale(least: number, most: number) {
    return least * (most / least) ** this.fraction();
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)] as T | undefined;
  }

  fill<T extends Uint8Array>(bytes: T) {
    for (let at = 0; at < bytes.length; at++) bytes[at] = this.below(256);
    return bytes;
  }
}
