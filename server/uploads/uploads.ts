import type { AttachmentRef } from '#protocol/attachments';
import { HoldallError } from '#protocol/errors';
import type { Landed, UploadRequest } from '#protocol/messages';
import { mapConcurrently } from '../storage/concurrency';
import type { WorkspacePath } from '../workspace/path';
import { Attempt, type AttemptEvents } from './attempt';
import type { UploadDeps } from './deps';
import { takeBack } from './take-back';
import { receiveWhole, type WholeBody } from './whole-body';

export const EXPIRY_MS = 7 * 24 * 60 * 60 * 1000;
const REMOVED_AT_ONCE = 16;

/** Every unfinished upload, and who is sending it. */
export class Uploads {
  readonly #attempts = new Map<string, Attempt>();

  constructor(private readonly deps: UploadDeps) {}

  /** Takes the upload over from any earlier sender, whose socket may be dead without showing it. */
  attempt(request: UploadRequest, events: AttemptEvents): Attempt {
    const { id } = request;
    void this.#attempts
      .get(id)
      ?.stop(new HoldallError('superseded', 'Another sender has taken this upload over'));
    const attempt = new Attempt(this.deps, request, events, () => {
      if (this.#attempts.get(id) === attempt) this.#attempts.delete(id);
    });
    this.#attempts.set(id, attempt);
    return attempt;
  }

  get isReceiving(): boolean {
    const { serial, workspace } = this.deps;
    return this.#attempts.size > 0 || serial.isBusy || workspace.catalogue.rush.isOn;
  }

  hasBlock(hash: string): boolean {
    return this.deps.knownBlocks.has(hash);
  }

  receiveWhole(body: WholeBody): Promise<Landed> {
    return receiveWhole(this.deps, body);
  }

  /** Discards what is staged, and refuses the ids from now on. What has landed stays (U10). */
  cancel(ids: string[]): Promise<void> {
    const { serial, records } = this.deps;
    for (const id of ids) void this.#attempts.get(id)?.cancel();
    return serial.run(ids, async () => {
      // The files go first: on a full disk, the database needs the room.
      await mapConcurrently([...new Set(ids)], REMOVED_AT_ONCE, (id) => this.#unstage(id));
      records.atomically(() => ids.forEach((id) => records.finish(id, 'cancelled')));
    });
  }

  async takeBack(ids: string[], attached: () => AttachmentRef[]): Promise<void> {
    const { records, landings } = this.deps;
    // Most cancelled files never landed, and need not hold the others up.
    if (records.effects.withdraw(ids).size === 0) return;
    await landings.alone(() => takeBack(this.deps, ids, attached()));
  }

  /** By path, how many files each folder is to get whose uploads may still be coming. */
  expectedInFolders(): Map<WorkspacePath, number> {
    return this.deps.droppedFolders.expectedSince(this.deps.clock.now() - EXPIRY_MS);
  }

  /** Completes the commits that a crash cut short, and removes what is orphaned or has expired. */
  async tidy(): Promise<void> {
    const { serial, records, staging, committer, clock, log } = this.deps;
    const tidyOne = async (id: string): Promise<void> => {
      await committer.settle(id);
      const isWanted = (records.touchedAt(id) ?? -Infinity) > clock.now() - EXPIRY_MS;
      if (isWanted || this.#attempts.has(id)) return;
      await staging.remove(id);
      records.forget(id);
    };
    for (const id of new Set([...records.unfinished(), ...(await staging.ids())])) {
      await serial
        .run([id], () => tidyOne(id))
        .catch((err: unknown) => log.warn({ err }, 'Could not tidy an unfinished upload'));
    }
  }

  async close(): Promise<void> {
    for (const attempt of this.#attempts.values()) void attempt.stop();
    await this.deps.serial.idle();
    await this.deps.landings.alone(() => Promise.resolve());
  }

  async #unstage(id: string): Promise<void> {
    await this.deps.committer.settle(id);
    await this.deps.staging.remove(id);
  }
}
