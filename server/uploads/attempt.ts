import { promisify } from 'node:util';
import { inflateRaw } from 'node:zlib';
import { Timer } from '#protocol/clock';
import { HoldallError } from '#protocol/errors';
import type { Frame } from '#protocol/frames';
import { KiB, LIMITS } from '#protocol/limits';
import type { Landed, UploadRequest } from '#protocol/messages';
import { errnoOf, explain } from '../storage/disk';
import { free } from '../storage/memory';
import type { UploadDeps } from './deps';
import { land } from './landing';
import { MatchingFile } from './matching-file';
import { Reception } from './reception';

/** A sender that is silent this long may be waiting for the `progress` of copies that were put off. */
const SILENCE_MS = 3000;

/** An attempt ends with one `onComplete` or one `onError`, unless its sender leaves first. */
export interface AttemptEvents {
  onProgress(offset: number): void;
  onComplete(landed: Landed): void;
  onError(error: HoldallError): void;
}

export function cancelled(): HoldallError {
  return new HoldallError('cancelled', 'This upload was cancelled');
}

/**
 * One sender's go at an upload. Its steps run in the order asked, after those of any earlier
 * attempt, and never reject: a failure ends the attempt, and later steps do nothing.
 */
export class Attempt {
  readonly #hashes = new Map<number, string>();
  readonly #silence: Timer;
  #reception?: Reception;
  #matching?: MatchingFile;
  #state: 'open' | 'cancelling' | 'over' = 'open';

  constructor(
    private readonly deps: UploadDeps,
    private readonly request: UploadRequest,
    private readonly events: AttemptEvents,
    private readonly onOver: () => void,
  ) {
    this.#silence = new Timer(deps.clock, () => void this.#step(() => this.#stageMatched()));
  }

  begin(): Promise<void> {
    return this.#step(async () => {
      const { committer, records, destinations } = this.deps;
      const { id } = this.request;
      const isKnown = records.knows(id);
      if (isKnown) await committer.settle(id);
      const ending = isKnown && records.endingOf(id);
      if (ending === 'cancelled') throw cancelled();
      if (ending) return this.#complete(ending);
      destinations.check(this.request);
      if (this.request.isFolder) return this.#complete(await land(this.deps, this.request));
      const recorded = isKnown ? records.progressOf(id) : undefined;
      this.#reception = await Reception.open(this.deps, this.request, recorded, {
        onSynced: (offset) => this.#state === 'open' && this.events.onProgress(offset),
        onSyncFailed: (error) => void this.stop(explain(error)),
      });
      this.events.onProgress(this.#reception.offset);
    });
  }

  announce(block: number, hash: string): void {
    if (block * this.deps.blockBytes < this.request.size) this.#hashes.set(block, hash);
    else void this.stop(new HoldallError('wrong-length', `The upload has no block ${block}`));
  }

  write({ offset, payload, deflated }: Frame): Promise<void> {
    return this.#step(async () => {
      await this.#stageMatched();
      await (deflated
        ? this.deps.expanding(async () => this.#write(offset, await inflate(payload)))
        : this.#write(offset, payload));
    });
  }

  copy(block: number): Promise<void> {
    return this.#step(async () => {
      const hash = this.#hashOf(block);
      if (block === 0 && this.#reception?.offset === 0) {
        this.#matching ??= MatchingFile.find(this.deps, this.request, hash);
      }
      if (this.#matching?.matches(block, hash)) return this.#silence.set(SILENCE_MS);
      await this.#stageMatched();
      await this.#copy(block);
    });
  }

  end(): Promise<void> {
    return this.#step(async () => {
      const duplicate = await this.#matching?.land();
      if (duplicate) return this.#complete(duplicate);
      await this.#stageMatched();
      const content = await this.#reception?.finish();
      if (content) await this.#complete(await land(this.deps, this.request, content));
    });
  }

  /** What has arrived by then is kept. Without an error, the sender is not told. */
  stop(error?: HoldallError): Promise<void> {
    return this.#step(async () => {
      // Or a link that is cut often would never get through the hashes of a large file.
      await this.#stageMatched().catch(() => undefined);
      if (error) throw error;
      await this.#close({ keep: true });
    });
  }

  /** Skips the steps that wait. A commit that has begun goes through. */
  cancel(): Promise<void> {
    if (this.#state === 'open') this.#state = 'cancelling';
    return this.stop(cancelled());
  }

  #step(step: () => Promise<void>): Promise<void> {
    return this.deps.serial.run([this.request.id], async () => {
      if (this.#state === 'over') return;
      this.deps.workspace.catalogue.rush.prolong();
      try {
        if (this.#state === 'cancelling') throw cancelled();
        await step();
      } catch (thrown) {
        const error = explain(thrown);
        if (error.status === 500) this.deps.log.error({ err: thrown }, 'An upload failed');
        await this.#close({ keep: true });
        this.events.onError(error);
      }
    });
  }

  /** Takes the block from wherever the server has it, and checks it like a sent one (U5). */
  #copy(block: number): Promise<void> {
    const { expanding, knownBlocks, blockBytes } = this.deps;
    return expanding(async () => {
      const bytes = await knownBlocks.read(this.#hashOf(block));
      await this.#write(block * blockBytes, bytes);
      free(bytes);
    });
  }

  /** Makes the copies that were put off. */
  async #stageMatched(): Promise<void> {
    const blocks = this.#matching?.matched ?? 0;
    this.#matching = undefined;
    for (let block = 0; block < blocks; block++) {
      if (this.#state === 'cancelling') throw cancelled();
      await this.#copy(block);
    }
  }

  async #write(offset: number, bytes: Uint8Array): Promise<void> {
    await this.#reception?.write(offset, bytes, (block) => this.#hashOf(block));
  }

  #hashOf(block: number): string {
    const hash = this.#hashes.get(block);
    if (hash) return hash;
    throw new HoldallError('bad-frame', `Block ${block} came before its hash`);
  }

  async #complete(landed: Landed): Promise<void> {
    await this.#close({ keep: false });
    this.events.onComplete(landed);
  }

  async #close(options: { keep: boolean }): Promise<void> {
    this.#state = 'over';
    this.#silence.clear();
    this.onOver();
    await this.#reception
      ?.close(options)
      .catch((err: unknown) => this.deps.log.warn({ err }, 'A staging file was left behind'));
  }
}

async function inflate(payload: Uint8Array): Promise<Uint8Array> {
  try {
    const bounds = { maxOutputLength: LIMITS.frameBytes, chunkSize: 256 * KiB };
    return await promisify(inflateRaw)(payload, bounds);
  } catch (cause) {
    throw errnoOf(cause) === 'ERR_BUFFER_TOO_LARGE'
      ? new HoldallError('too-large', `A frame can inflate to at most ${LIMITS.frameBytes} bytes`)
      : new HoldallError('bad-frame', 'The frame is not valid deflate data', { cause });
  }
}
