import pLimit from 'p-limit';
import { KiB } from '#protocol/limits';
import { discardBlocks, writeBlocks, type KeyedBlock } from '$lib/store/blocks';
import { RELAXED } from '$lib/store/ledger';
import type { CopyState, UploadRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import { inSavingOrder } from './saving-order';
import type { Sources } from './sources';

const BLOCKS_PER_TRANSACTION = 4;
const FILES_PER_TRANSACTION = 250;
/** Each stored Blob is a file of its own, which costs a small one far more than its bytes do. */
const SMALLEST_SLICE = 256 * KiB;

type Part = [upload: UploadRecord, block: number];

/** Copies originals into IndexedDB while they are already being sent (U2). */
export class Saver {
  readonly #oneAtATime = pLimit(1);
  #slicesWork: boolean;

  constructor(
    private readonly deps: EngineDeps,
    private readonly sources: Sources,
  ) {
    this.#slicesWork = deps.platform.keepsSlices;
  }

  /** Resolves when each is saved, sent, cancelled or marked as unsaved. */
  async save(uploads: UploadRecord[]): Promise<void> {
    const { connection, platform } = this.deps;
    const unsaved = uploads.filter(({ copy, isUnread }) => copy === 'saving' && !isUnread);
    const blocksLeft = new Map(unsaved.map((file) => [file.id, this.sources.blockCount(file)]));
    const sender = {
      isSending: () => connection.isOpen,
      hasRead: (parts: Part[]) =>
        parts.every(
          ([upload, block]) => !this.#isSaving(upload.id) || this.sources.isHashed(upload, block),
        ),
      isDone: () => !unsaved.some(({ id }) => this.#isSaving(id)),
    };
    // Drops take turns by the transaction, so a photo is not left unsaved behind a film.
    for await (const parts of inSavingOrder([...this.#batches(unsaved)], sender, platform.clock)) {
      await this.#oneAtATime(() => this.#saveParts(parts, blocksLeft));
    }
  }

  /** Each is saved in one transaction. */
  *#batches(uploads: UploadRecord[]): Generator<Part[]> {
    const { blockBytes } = this.deps.platform;
    let parts: Part[] = [];
    let bytes = 0;
    for (const upload of uploads) {
      for (let block = 0; block < this.sources.blockCount(upload); block++) {
        parts.push([upload, block]);
        bytes += Math.min(upload.size, blockBytes);
        if (bytes < BLOCKS_PER_TRANSACTION * blockBytes && parts.length < FILES_PER_TRANSACTION) {
          continue;
        }
        yield parts;
        parts = [];
        bytes = 0;
      }
    }
    if (parts.length > 0) yield parts;
  }

  async #saveParts(all: Part[], blocksLeft: Map<string, number>): Promise<void> {
    const parts = all.filter(([upload]) => this.#isSaving(upload.id));
    if (parts.length === 0) return;
    const written = await this.#write(parts);

    const outcomes = new Map<string, CopyState>();
    parts.forEach(([{ id }], index) => {
      if (!written[index]) return void outcomes.set(id, 'unsaved');
      blocksLeft.set(id, (blocksLeft.get(id) ?? Infinity) - 1);
      if (blocksLeft.get(id) === 0) outcomes.set(id, 'saved');
    });
    // Even with nothing to record, as that catches up with what other tabs have done.
    await this.#record(outcomes);

    // These were sent or cancelled meanwhile, or will never be whole.
    const useless = new Set(parts.map(([{ id }]) => id).filter((id) => !this.#needsBlocks(id)));
    await discardBlocks(this.deps.platform.store, [...useless]);
  }

  /** Says of each part whether it is stored. */
  async #write(parts: Part[]): Promise<boolean[]> {
    const blocks = await Promise.all(parts.map((part) => this.#blockOf(part)));
    const readable = blocks.filter((copy) => copy !== undefined);
    try {
      await writeBlocks(this.deps.platform.store, readable);
      return blocks.map((copy) => copy !== undefined);
    } catch {
      if (readable.every(({ data }) => ArrayBuffer.isView(data))) return parts.map(() => false);
      // Some private windows refuse Blobs but take bytes.
      this.#slicesWork = false;
      const written = await this.#write(parts);
      this.#slicesWork = !written.every(Boolean);
      return written;
    }
  }

  async #blockOf([upload, block]: Part): Promise<KeyedBlock | undefined> {
    const asSlice = this.#slicesWork && upload.size >= SMALLEST_SLICE;
    const copy = await this.sources.blockToSave(upload, block, asSlice).catch(() => undefined);
    return copy && { ...copy, uploadId: upload.id, block };
  }

  #record(outcomes: Map<string, CopyState>): Promise<void> {
    const { ledger } = this.deps;
    return ledger.change(
      (edit) => {
        for (const [id, copy] of outcomes) {
          const upload = ledger.rows('uploads').get(id);
          if (!upload || upload.landed) continue;
          // Another tab gives a file up for lost if this one freezes while saving it.
          const failure = upload.failure?.code === 'source-lost' ? undefined : upload.failure;
          edit.put(
            'uploads',
            copy === 'saved' ? { ...upload, copy, failure } : { ...upload, copy },
          );
        }
      },
      outcomes.size > 0 ? {} : RELAXED,
    );
  }

  #isSaving(id: string): boolean {
    return this.#needsBlocks(id) && this.deps.ledger.rows('uploads').get(id)?.copy === 'saving';
  }

  #needsBlocks(id: string): boolean {
    return needsBlocks(this.deps.ledger.rows('uploads').get(id));
  }
}

export function needsBlocks(upload: UploadRecord | undefined): boolean {
  return upload !== undefined && !upload.landed && upload.copy !== 'unsaved';
}
