import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { MiB } from '#protocol/limits';
import { ignoring } from '../storage/disk';
import type { Foundation } from '../storage/foundation';

/** Left free for the database, and for whatever else the machine does. */
const LARGEST_RESERVE = 256 * MiB;
const RESERVED_SHARE = 0.01;

/** Room that is promised to an upload. It is given back as the bytes are written, or at the end. */
export interface Claim {
  release(bytes?: number): void;
}

/** Admits an upload only if it fits beside those that are under way (U8). */
export class Space {
  #promised = 0;
  #measuring?: Promise<number>;

  constructor(private readonly foundation: Foundation) {}

  async claim(bytes: number): Promise<Claim> {
    this.#measuring ??= this.#measure().finally(() => (this.#measuring = undefined));
    const free = Math.max(0, (await this.#measuring) - this.#promised);
    if (bytes > free) {
      const figures = `${formatBytes(bytes)} needed, ${formatBytes(free)} free`;
      throw new HoldallError('disk-full', `The server's disk is too full: ${figures}`);
    }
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
    const { disk, layout } = this.foundation;
    const mounts = await Promise.all(
      [layout.state, layout.workspace].map((path) => disk.statfs(path).catch(ignoring('ENOENT'))),
    );
    const free = mounts.map((mount) => {
      if (!mount) return Infinity;
      const reserve = Math.min(LARGEST_RESERVE, mount.blocks * mount.bsize * RESERVED_SHARE);
      return mount.bavail * mount.bsize - reserve;
    });
    return Math.min(...free);
  }
}
