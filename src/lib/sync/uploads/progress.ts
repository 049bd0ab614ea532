import type { Problem } from '#protocol/errors';

export interface Motion {
  offset: number;
  isActive: boolean;
  /** Why the last attempt failed, while the next one waits. */
  problem?: Problem;
}

/** What the sending tab knows of unfinished uploads, by id. It is shown, never stored. */
export type UploadProgress = ReadonlyMap<string, Motion>;

const SPAN_MS = 3000;
const SHORTEST_SPAN_MS = 300;

/** A speed steady enough to show, from the last few seconds of a rising total. */
export class Speedometer {
  #samples: { at: number; bytes: number }[] = [];

  bytesPerSecond(at: number, bytes: number): number {
    this.#samples = this.#samples.filter((old) => at - old.at <= SPAN_MS && old.bytes <= bytes);
    const [first = { at, bytes }] = this.#samples;
    this.#samples.push({ at, bytes });
    if (at - first.at < SHORTEST_SPAN_MS) return 0;
    return Math.round((1000 * (bytes - first.bytes)) / (at - first.at));
  }
}
