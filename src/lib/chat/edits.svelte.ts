import { SvelteMap } from 'svelte/reactivity';
import { editDraftId, readEditDrafts, writeDraft } from '$lib/store/drafts';
import type { Store } from '$lib/store/store';

/** The messages that are being edited, with their new text. A reload opens them again. */
export class Edits {
  readonly #texts = new SvelteMap<string, string>();

  constructor(private readonly store: Store) {
    readEditDrafts(store).then((stored) => {
      for (const [id, text] of stored) if (!this.#texts.has(id)) this.#texts.set(id, text);
    }, ignore);
  }

  textOf(messageId: string): string | undefined {
    return this.#texts.get(messageId);
  }

  set(messageId: string, text: string): void {
    this.#texts.set(messageId, text);
    writeDraft(this.store, editDraftId(messageId), text).catch(ignore);
  }

  close(messageId: string): void {
    this.set(messageId, '');
    this.#texts.delete(messageId);
  }
}

/** The sync worker shares this database, and reports its failure for the whole app. */
function ignore(): void {}
