import { discardBlocks } from '$lib/store/blocks';
import { RELAXED } from '$lib/store/ledger';
import type { Edit } from '$lib/store/ledger-edit';
import type { UploadRecord } from '$lib/store/records';
import type { EngineDeps } from '../deps';
import { cancelReplaced, removeRepeats } from './chip-records';

interface Verdict extends Pick<UploadRecord, 'landed' | 'failure'> {
  /** The attempt began before the file was saved, and failed for want of a copy. */
  wasEarly?: boolean;
}

/** Records how uploads ended, many to a transaction, and then drops their saved copies. */
export class Settler {
  readonly #verdicts = new Map<string, Verdict>();
  #isWriting = false;

  constructor(private readonly deps: EngineDeps) {}

  /** True from the server's last word on an upload until the ledger shows it. */
  has(uploadId: string): boolean {
    return this.#verdicts.has(uploadId);
  }

  settle(uploadId: string, verdict: Verdict): void {
    this.#verdicts.set(uploadId, verdict);
    if (!this.#isWriting) void this.#writeAll();
  }

  async #writeAll(): Promise<void> {
    const { ledger, platform } = this.deps;
    this.#isWriting = true;
    while (this.#verdicts.size > 0) {
      const { ids, landed } = await ledger.change((edit) => this.#record(edit), RELAXED);
      for (const id of ids) this.#verdicts.delete(id);
      void discardBlocks(platform.store, landed);
    }
    this.#isWriting = false;
  }

  #record(edit: Edit): { ids: string[]; landed: string[] } {
    const { ledger } = this.deps;
    const landed: string[] = [];
    const settled = new Map<string, UploadRecord>();
    for (const [id, { wasEarly, ...verdict }] of this.#verdicts) {
      const upload = ledger.rows('uploads').get(id);
      if (!upload || upload.landed) continue;
      // Its own tab has finished saving it meanwhile, so the next attempt will find all of it (U2).
      if (wasEarly && upload.copy === 'saved') continue;
      const spent = verdict.landed && { bytes: undefined, replaces: undefined };
      const record = { ...upload, ...spent, failure: undefined, ...verdict };
      edit.put('uploads', record);
      if (!verdict.landed) continue;
      settled.set(id, record);
      cancelReplaced(edit, upload);
      if (!upload.bytes) landed.push(id);
    }
    const mayRepeat = ({ chipId, landed }: UploadRecord): boolean =>
      !landed?.isNew || !!ledger.rows('chips').get(chipId)?.update;
    if ([...settled.values()].some(mayRepeat)) removeRepeats(ledger, edit, settled);
    return { ids: [...this.#verdicts.keys()], landed };
  }
}
