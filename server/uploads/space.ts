import { formatBytes } from '#protocol/format';
import type { HistoryStore } from '../history/store';
import { ignoring } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { assertFits, spaceAt } from '../storage/free-space';

/** Room that is promised to an upload. It is given back as the bytes are written, or at the end. */
export interface Claim {
  release(bytes?: number): void;
}

/** Admits an upload only if it fits beside those that are under way (U8). */
export class Space {
  #promised = 0;
  #measuring?: Promise<number>;

  constructor(
    private readonly core: CoreDeps,
    private readonly history?: HistoryStore,
  ) {}

  async claim(bytes: number): Promise<Claim> {
    this.#measuring ??= this.#measure().finally(() => (this.#measuring = undefined));
    assertFits(bytes, (await this.#measuring) - this.#promised, () => {
      const held = this.history?.budget.bytes;
      return held
        ? `. The history and the trash take ${formatBytes(held)}: see Settings > Files`
        : '';
    });
    let held = bytes;
    this.#promised += bytes;
    return {
      release: (released = held) => {
        this.#promised -= Math.min(released, held);
        held -= Math.min(released, held);
      },
    };
  }

  /** The workspace may be another mount than the staging folder, and the file must fit on both. */
  async #measure(): Promise<number> {
    const { disk, layout } = this.core;
    const mounts = await Promise.all(
      [layout.state, layout.workspace].map((path) => spaceAt(disk, path).catch(ignoring('ENOENT'))),
    );
    return Math.min(...mounts.map((mount) => mount?.usable ?? Infinity));
  }
}
