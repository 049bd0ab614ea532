import type { Landed, UploadRequest } from '#protocol/messages';
import type { Hashed, IndexedFile } from '../workspace/index/hash-index';
import { landedAs } from './committer';
import type { UploadDeps } from './deps';

/**
 * A file in `temp/` that has an upload's size and, so far, its blocks. While that holds nothing is
 * staged, so a second drop costs one read of the first and no write (U6).
 */
export class MatchingFile {
  /** How many of the upload's first blocks are the file's. */
  matched = 0;
  readonly #blocks: string[];
  /** Read while the sender is still hashing. */
  readonly #hashed: Promise<Hashed | undefined>;

  private constructor(
    private readonly deps: UploadDeps,
    private readonly request: UploadRequest,
    file: IndexedFile,
  ) {
    this.#blocks = file.blocks;
    this.#hashed = deps.index.confirm(file).catch(() => undefined);
  }

  static find(
    deps: UploadDeps,
    request: UploadRequest,
    firstHash: string,
  ): MatchingFile | undefined {
    const temp = deps.destinations.looseIn(request);
    const file = temp && deps.index.looseStartingWith(temp, firstHash, request.size);
    return file && new MatchingFile(deps, request, file);
  }

  /** Takes note of the next block, if the file has it in that place. */
  matches(block: number, hash: string): boolean {
    const isSame = block === this.matched && this.#blocks[block] === hash;
    if (isSame) this.matched++;
    return isSame;
  }

  /** Completes the upload, unless the file turns out to differ or has changed since it was read. */
  async land(): Promise<Landed | undefined> {
    const { destinations, duplicates, records, landings } = this.deps;
    const { id } = this.request;
    const content = await this.#hashed;
    if (content?.blocks.length !== this.matched) return undefined;
    const wish = { ...(await destinations.of(this.request)), content };
    return landings.share(async () => {
      const duplicate = await duplicates.find(id, wish, content);
      const landed = duplicate && landedAs(duplicate, wish, { isNew: false });
      if (landed) records.land(id, landed, wish);
      return landed;
    });
  }
}
