import { Timer } from '#protocol/clock';
import { LIMITS } from '#protocol/limits';
import { discardBlocks } from '$lib/store/blocks';
import type { UploadRecord } from '$lib/store/records';
import { idsIn } from '$lib/store/transaction';
import type { EngineDeps } from '../deps';
import { needsBlocks } from './saver';
import type { Sources } from './sources';

/** A `cancel` that fails, as on a full disk, gets an error that names no upload. */
const ASK_AGAIN_MS = 5000;

/** Sees to it that a cancelled or finished upload leaves nothing behind on either end (U10). */
export class Janitor {
  #isAwaitingReply = false;
  #cancelled = new Set<string>();
  readonly #patience: Timer;

  constructor(
    private readonly deps: EngineDeps,
    sources: Sources,
  ) {
    const { connection, ledger, lease, platform } = deps;
    this.#patience = new Timer(platform.clock, () => this.#stopWaiting());
    connection.closed.on(() => this.#stopWaiting());
    connection.opened.on(() => this.#sendCancels());
    connection.received.on((message) => {
      if (message.type === 'cancelled') void this.#forgetCancels(message.ids);
    });
    ledger.changed.on(() => {
      this.#discardCancelled();
      sources.keepOnly((id) => isUnfinished(ledger.rows('uploads').get(id)));
      this.#sendCancels();
    });
    lease.changed.on(() => {
      this.#sendCancels();
      if (lease.isHeld) void this.#sweep();
    });
  }

  /** Removes blocks that a crash has left between a record and its clean-up. */
  async #sweep(): Promise<void> {
    const { ledger, platform } = this.deps;
    // In this order: an upload is recorded before its blocks, so none of these can be too new.
    const ids = await idsIn(platform.store, 'chunks').catch(() => []);
    await ledger.refresh();
    if (ledger.problem) return;
    const leftOver = ids.filter((id) => !needsBlocks(ledger.rows('uploads').get(id)));
    await discardBlocks(platform.store, leftOver);
  }

  #discardCancelled(): void {
    const { ledger, platform } = this.deps;
    const ids = [...ledger.rows('cancels').keys()].filter((id) => ledger.isStored('cancels', id));
    const fresh = ids.filter((id) => !this.#cancelled.has(id));
    this.#cancelled = new Set(ids);
    void discardBlocks(platform.store, fresh);
  }

  #sendCancels(): void {
    const { connection, ledger, lease } = this.deps;
    const cancels = ledger.rows('cancels');
    if (cancels.size === 0 || this.#isAwaitingReply || !lease.isHeld || !connection.isOpen) return;
    this.#isAwaitingReply = true;
    this.#patience.set(ASK_AGAIN_MS);
    const ids = [...cancels.keys()].slice(0, LIMITS.openUploads);
    const takeBack = ids.filter((id) => cancels.get(id)?.takeBack);
    connection.send({ type: 'cancel', ids, takeBack });
  }

  async #forgetCancels(ids: string[]): Promise<void> {
    await this.deps.ledger.change((edit) => ids.forEach((id) => edit.remove('cancels', id)));
    this.#stopWaiting();
  }

  #stopWaiting(): void {
    this.#patience.clear();
    this.#isAwaitingReply = false;
    this.#sendCancels();
  }
}

function isUnfinished(upload: UploadRecord | undefined): boolean {
  return upload !== undefined && !upload.landed;
}
