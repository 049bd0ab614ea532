import { discardChunks } from '$lib/store/chunks';
import type { Edit } from '$lib/store/ledger-edit';
import type { UploadRecord } from '$lib/store/records';
import type { Context } from '../context';

type Verdict = Pick<UploadRecord, 'landed' | 'failure'>;

/** Records how uploads ended, many to a transaction, and then drops their saved copies. */
export class Settler {
  readonly #verdicts = new Map<string, Verdict>();
  #isWriting = false;

  constructor(private readonly context: Context) {}

  /** True from the server's last word on an upload until the ledger shows it. */
  has(uploadId: string): boolean {
    return this.#verdicts.has(uploadId);
  }

  settle(uploadId: string, verdict: Verdict): void {
    this.#verdicts.set(uploadId, verdict);
    if (!this.#isWriting) void this.#writeAll();
  }

  async #writeAll(): Promise<void> {
    const { ledger, platform } = this.context;
    this.#isWriting = true;
    while (this.#verdicts.size > 0) {
      const { ids, landed } = await ledger.change((edit) => this.#record(edit));
      for (const id of ids) this.#verdicts.delete(id);
      void discardChunks(platform.store, landed);
    }
    this.#isWriting = false;
  }

  #record(edit: Edit): { ids: string[]; landed: string[] } {
    const { ledger } = this.context;
    const landed: string[] = [];
    for (const [id, verdict] of this.#verdicts) {
      const upload = ledger.rows('uploads').get(id);
      if (!upload || upload.landed) continue;
      const bytes = verdict.landed ? undefined : upload.bytes;
      edit.put('uploads', { ...upload, bytes, failure: undefined, ...verdict });
      if (verdict.landed && !upload.bytes) landed.push(id);
    }
    return { ids: [...this.#verdicts.keys()], landed };
  }
}
