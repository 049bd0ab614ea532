import { newId } from '#protocol/schema';
import type { UnsavedEdit } from '$lib/store/workspace-edits';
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
    const { edits, navigation } = files;
    const opened = path();
    void edits.loaded.then(() => {
      const chosen = edits.all.find(({ id }) => id === navigation.resumed?.id);
      this.edit ??= chosen ?? edits.of(opened, files.find(opened)?.version);
    });
    $effect(() => edits.revised.on((revise) => this.edit && this.#become(revise(this.edit))));
    $effect(() => edits.changedInOtherTab.on(() => this.#keepOwnText()));
    $effect(() => {
      edits.openId = this.edit?.id;
      return () => (edits.openId = undefined);
    });
  }

  start({ text, version }: Shown): void {
    if (!text) return;
    const base = { text: text.content, version };
    this.edit = { id: newId(), path: this.path(), text: base.text, base, typedAt: 0, saves: [] };
  }

  change(text: string): void {
    this.#store({ text, typedAt: Date.now() });
  }

  /** Whether someone else has changed the file since this edit began. */
  conflictsWith(shown: Shown | undefined): boolean {
    const base = this.edit?.base;
    return !!base && !!shown && shown.version !== base.version && shown.text?.content !== base.text;
  }

  async save({ shown, encoding }: LoadedFile): Promise<void> {
    if (!this.edit || !this.isDirty) return;
    const { text, base } = this.edit;
    // The same text under a newer version is an earlier save from this device, or a mere touch.
    const { version } = shown?.text?.content === base.text && !shown.text.truncated ? shown : base;
    const operation = { type: 'write-file', path: this.path(), version, text, encoding } as const;
    const entryId = await this.files.session.commands.submit(operation);
    this.#store({ base: { text, version }, saves: [...(this.edit?.saves ?? []), entryId] });
  }

  stop(): void {
    const { edit, files } = this;
    if (edit && this.isDirty) files.edits.discard(edit, () => files.navigation.resume(edit));
    this.edit = files.navigation.resumed = undefined;
  }

  /** The viewer goes where the edit goes. */
  #become(revised: UnsavedEdit): void {
    const { navigation } = this.files;
    if (navigation.viewed === this.edit?.path) navigation.viewed = revised.path;
    this.edit = revised;
  }

  /** Another tab may have taken up the same edit, and changed, saved or discarded it. */
  #keepOwnText(): void {
    const stored = this.files.edits.all.find(({ id }) => id === this.edit?.id);
    if (stored?.text !== this.edit?.text) this.#store({ id: newId() });
  }

  #store(changes: Partial<UnsavedEdit>): void {
    if (!this.edit) return;
    const wasDirty = this.isDirty;
    this.edit = { ...this.edit, path: this.path(), ...changes };
    if (this.isDirty) this.files.edits.put(this.edit);
    else if (wasDirty) this.files.edits.drop(this.edit);
  }
}
