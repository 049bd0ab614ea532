import { Timer } from '#protocol/clock';
import { HoldallError } from '#protocol/errors';
import type { Hashed } from '../workspace/index/hash-index';
import type { UploadDeps } from './deps';
import type { Progress } from './records';
import type { Claim } from './space';
import type { StagedFile } from './staged-file';

const SYNC_AFTER_MS = 250;
const SYNC_AFTER_BLOCKS = 4;
/** Past this, writing waits for the disk, so that a crash never costs more. */
const MOST_UNSYNCED_BLOCKS = 8;

export interface ReceptionEvents {
  onSynced(offset: number): void;
  onSyncFailed(error: unknown): void;
}

/** An upload that is open for bytes. It checks them, and acknowledges what is on disk (U1, U3). */
export class Reception {
  /** Bytes written. It passes the end of a block only once that block has been checked. */
  offset: number;
  #synced: { bytes: number; blocks: number };
  /** Stays in place after a failure: a second `fsync` can succeed with the bytes lost. */
  #syncing?: Promise<void>;
  readonly #nextSync: Timer;

  private constructor(
    private readonly deps: UploadDeps,
    private readonly id: string,
    private readonly size: number,
    private readonly file: StagedFile,
    private readonly claim: Claim,
    private readonly events: ReceptionEvents,
  ) {
    this.offset = file.digest.length;
    this.#synced = { bytes: this.offset, blocks: file.digest.blocks.length };
    this.#nextSync = new Timer(deps.clock, () => this.#syncInBackground());
  }

  static async open(
    deps: UploadDeps,
    { id, size }: { id: string; size: number },
    recorded: Progress | undefined,
    events: ReceptionEvents,
  ): Promise<Reception> {
    const { records, staging, space, clock } = deps;
    if (recorded && recorded.size !== size) {
      throw new HoldallError('bad-request', `Upload ${id} began with a size of ${recorded.size}`);
    }
    const claim = await space.claim(size - (recorded?.syncedBytes ?? 0));
    let file: StagedFile | undefined;
    try {
      file = await (recorded ? staging.resume(id, recorded) : staging.create(id, size));
      const { length: syncedBytes, blocks } = file.digest;
      if (recorded && syncedBytes < recorded.syncedBytes) {
        await file.sync();
        records.noteProgress(id, { size, syncedBytes, blocks }, blocks.length, clock.now());
      }
      return new Reception(deps, id, size, file, claim, events);
    } catch (error) {
      claim.release();
      await file?.close();
      throw error;
    }
  }

  /** Skips what is here already: a sender need not wait to hear the offset. */
  async write(at: number, bytes: Uint8Array, hashOf: (block: number) => string): Promise<void> {
    const { blockBytes } = this.deps;
    const end = at + bytes.length;
    if (at > this.offset) {
      throw new HoldallError('wrong-offset', `The next byte is ${this.offset}, not ${at}`);
    }
    if (end > this.size) {
      throw new HoldallError('wrong-length', `The upload has only ${this.size} bytes`);
    }
    while (this.offset < end) {
      const block = Math.floor(this.offset / blockBytes);
      const part = bytes.subarray(this.offset - at, (block + 1) * blockBytes - at);
      await this.#append(part, block, hashOf(block));
    }
    const unsyncedBlocks = (this.offset - this.#synced.bytes) / blockBytes;
    if (unsyncedBlocks >= SYNC_AFTER_BLOCKS) this.#syncInBackground();
    else this.#nextSync.setIfIdle(SYNC_AFTER_MS);
    if (unsyncedBlocks >= MOST_UNSYNCED_BLOCKS) await this.#syncing;
  }

  /** Makes sure that the file is whole and on disk. */
  async finish(): Promise<Hashed> {
    if (this.offset < this.size) {
      throw new HoldallError('wrong-length', `Only ${this.offset} of ${this.size} bytes arrived`);
    }
    await this.#afterSyncs(() => this.file.sync());
    return this.file.finish();
  }

  /** With `keep`, what has arrived is recorded for the next attempt to go on from. */
  async close({ keep }: { keep: boolean }): Promise<void> {
    const { staging, records, log } = this.deps;
    await this.#afterSyncs(async () => (keep ? this.#record() : undefined)).catch((err: unknown) =>
      log.warn({ err }, 'The last bytes of an upload were not kept'),
    );
    this.claim.release();
    await this.file.close();
    if (keep && records.progressOf(this.id)) staging.remember(this.id, this.file);
    else await staging.remove(this.id, this.size);
  }

  async #append(bytes: Uint8Array, block: number, expected: string): Promise<void> {
    await this.file.append(bytes);
    this.claim.release(bytes.length);
    const { blocks, length } = this.file.digest;
    const isWrong = block < blocks.length && blocks[block] !== expected;
    this.offset = isWrong ? block * this.deps.blockBytes : length;
    if (isWrong) {
      throw new HoldallError('hash-mismatch', `Block ${block} does not have the announced hash`);
    }
  }

  #syncInBackground(): void {
    if (this.#syncing) return this.#nextSync.setIfIdle(SYNC_AFTER_MS);
    this.#afterSyncs(() => this.#record()).catch((error: unknown) =>
      this.events.onSyncFailed(error),
    );
  }

  #afterSyncs(work: () => Promise<void>): Promise<void> {
    this.#nextSync.clear();
    const syncing = Promise.resolve(this.#syncing)
      .then(work)
      .then(() => {
        if (this.#syncing === syncing) this.#syncing = undefined;
      });
    this.#syncing = syncing;
    return syncing;
  }

  async #record(): Promise<void> {
    const { records, staging, clock, blockBytes } = this.deps;
    const { id, size, offset: syncedBytes } = this;
    if (syncedBytes === this.#synced.bytes) return;
    const whole = syncedBytes === size ? undefined : Math.floor(syncedBytes / blockBytes);
    const blocks = this.file.digest.blocks.slice(0, whole);
    await this.file.sync();
    if (this.#synced.bytes === 0) await staging.syncNames();
    records.noteProgress(id, { size, syncedBytes, blocks }, this.#synced.blocks, clock.now());
    this.#synced = { bytes: syncedBytes, blocks: blocks.length };
    this.events.onSynced(syncedBytes);
  }
}
