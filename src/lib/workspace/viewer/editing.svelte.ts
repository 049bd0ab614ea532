import { dropEdit, readEdit, writeEdit } from '$lib/store/workspace-edits';
import type { UnsavedEdit } from '$lib/store/workspace-records';
import { toast } from '$lib/ui/toasts.svelte';
import { ignoreCacheFailure } from '../model/cache-failure';
import type { Files } from '../model/files.svelte';
import type { LoadedFile, Shown } from './content.svelte';

/** An edit in progress. It is stored as it is typed, so closing or reloading loses nothing. */
export class Editing {
  edit = $state.raw<UnsavedEdit>();
  readonly isDirty: boolean = $derived(!!this.edit && this.edit.text !== this.edit.base.text);

  constructor(
    private readonly files: Files,
    private readonly path: () => string,
  ) {
    readEdit(files.session.store, path()).then((edit) => (this.edit ??= edit), ignoreCacheFailure);
  }

  start({ text, version }: Shown): void {
    if (text) this.edit = { text: text.content, base: { text: text.content, version } };
  }

  change(text: string): void {
    if (!this.edit) return;
    this.edit = { ...this.edit, text };
    this.#store();
  }

  /** Whether someone else has changed the file since this edit began. */
  conflictsWith(shown: Shown | undefined): boolean {
    const base = this.edit?.base;
    return !!base && !!shown && shown.version !== base.version && shown.text?.content !== base.text;
  }

  async save({ shown, encoding }: LoadedFile): Promise<void> {
    if (!this.edit || !this.isDirty) return;
    const { text, base } = this.edit;
    // The same text under a newer version is our own earlier save, or a mere touch.
    const { version } = shown?.text?.content === base.text && !shown.text.truncated ? shown : base;
    await this.files.submit({ type: 'write-file', path: this.path(), version, text, encoding });
    if (this.edit) this.edit = { text: this.edit.text, base: { text, version } };
    this.#store();
  }

  stop(): void {
    this.edit = undefined;
    this.#store();
  }

  #store(): void {
    const { store } = this.files.session;
    const path = this.path();
    const stored =
      this.edit && this.isDirty ? writeEdit(store, path, this.edit) : dropEdit(store, path);
    stored.catch(toast.error);
  }
}
