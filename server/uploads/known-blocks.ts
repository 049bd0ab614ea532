import { HoldallError } from '#protocol/errors';
import { readAt } from '../storage/durable';
import { hashBlock } from '../workspace/index/digest';
import type { HashIndex } from '../workspace/index/hash-index';
import type { WorkspaceReader } from '../workspace/reader';
import type { UploadRecords } from './records';
import type { Staging } from './staging';

interface Source {
  read(): Promise<Uint8Array>;
  distrust(): void;
}

/** The blocks that the server has already, in the workspace or in staging (U5). */
export class KnownBlocks {
  /** Their rows must stay: it is by them that their own upload finds the damage. */
  readonly #damagedUploads = new Set<string>();

  constructor(
    private readonly workspace: WorkspaceReader,
    private readonly index: HashIndex,
    private readonly staging: Staging,
    private readonly records: UploadRecords,
    private readonly blockBytes: number,
  ) {}

  has(hash: string): boolean {
    return this.#find(hash) !== undefined;
  }

  /** Gives only bytes that have this hash. A source that fails is not offered again. */
  async read(hash: string): Promise<Uint8Array> {
    for (let source = this.#find(hash); source; source = this.#find(hash)) {
      const bytes = await source.read().catch(() => undefined);
      if (bytes && hashBlock(bytes) === hash) return bytes;
      source.distrust();
    }
    throw new HoldallError('block-missing', 'The server no longer has that block');
  }

  #find(hash: string): Source | undefined {
    const { blockBytes } = this;
    const indexed = this.index.findBlock(hash);
    if (indexed) {
      return {
        read: async () => {
          const file = await this.workspace.open(indexed.path);
          return readAt(file, indexed.block * blockBytes, blockBytes).finally(() => file.close());
        },
        distrust: indexed.distrust,
      };
    }
    const staged = this.records.findBlock(hash, this.#damagedUploads);
    return (
      staged && {
        read: () => this.staging.readBlock(staged.id, staged.block),
        distrust: () => this.#damagedUploads.add(staged.id),
      }
    );
  }
}
