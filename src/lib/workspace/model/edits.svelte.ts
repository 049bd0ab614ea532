import { Emitter } from '#protocol/emitter';
import { afterMove, isWithin, nameOf } from '#protocol/paths';
import type { Store } from '$lib/store/store';
import {
  dropEdit,
  reviseEdits,
  writeEdit,
  type Revision,
  type UnsavedEdit,
} from '$lib/store/workspace-edits';
import type { Applied } from '$lib/sync/view';
import { toast } from '$lib/ui/toasts.svelte';
import { ignoreCacheFailure } from './cache-failure';
import { findVersion, isKnownGone, type Folders } from './item';

/** Every unsaved text on this device. Each has an id, and stays until it is saved or discarded. */
export class UnsavedEdits {
  /** The latest first. */
  all = $state.raw<UnsavedEdit[]>([]);
  /** The one in this tab's editor. */
  openId = $state<string>();
  /** For the editor, whose edit is stored only while it differs from the file. */
  readonly revised = new Emitter<Revision>();
  readonly changedInOtherTab = new Emitter();
  readonly loaded: Promise<void>;
  readonly #tabs = new BroadcastChannel('holdall-edits');
  #writes = 0;

  constructor(private readonly store: Store) {
    this.loaded = this.#read();
    this.#tabs.onmessage = () => void this.#read().then(() => this.changedInOtherTab.emit());
  }

  of(path: string, version: string | null | undefined): UnsavedEdit | undefined {
    return this.all.find(
      (edit) =>
        (!!version && edit.base.version === version) || (edit.path === path && !edit.isOrphan),
    );
  }

  put(edit: UnsavedEdit): void {
    this.all = [edit, ...this.all.filter(({ id }) => id !== edit.id)];
    this.#write(writeEdit(this.store, edit));
  }

  drop({ id }: UnsavedEdit): void {
    this.all = this.all.filter((edit) => edit.id !== id);
    this.#write(dropEdit(this.store, id));
  }

  discard(edit: UnsavedEdit, reopen?: () => void): void {
    this.drop(edit);
    const undo = (): void => {
      this.put(edit);
      reopen?.();
    };
    toast.show(`Discarded your changes to ${nameOf(edit.path)}`, {
      action: { label: 'Undo', run: undo },
    });
  }

  follow(from: string, to: string): void {
    this.#revise((edit) =>
      isWithin(edit.path, from) && !edit.isOrphan
        ? { ...edit, path: afterMove(edit.path, from, to) }
        : edit,
    );
  }

  /** An edit goes on from what its own save made, which after a conflict is the copy. */
  settle({ id, outcome: { path, version } }: Applied): void {
    if (!path || !version) return;
    this.#revise((edit) => {
      if (!edit.saves.includes(id)) return edit;
      const saves = edit.saves.filter((save) => save !== id);
      return { ...edit, path, saves, base: { ...edit.base, version }, isOrphan: false };
    });
  }

  /** Notes which files the tree shows elsewhere, or no longer. */
  compareWith(folders: Folders): void {
    const revise: Revision = (edit) => {
      const isGone = isKnownGone(folders, edit.path);
      if (!isGone && !edit.isOrphan) return edit;
      const found = findVersion(folders, edit.base.version);
      if (found) return { ...edit, path: found.path, isOrphan: false };
      return edit.isOrphan ? edit : { ...edit, isOrphan: true };
    };
    if (this.all.some((edit) => revise(edit) !== edit)) this.#revise(revise);
  }

  #revise(revise: Revision): void {
    this.all = this.all.map(revise);
    this.revised.emit(revise);
    this.#writes++;
    reviseEdits(this.store, revise).catch(ignoreCacheFailure);
  }

  #write(writing: Promise<void>): void {
    this.#writes++;
    writing.then(() => this.#tabs.postMessage(undefined), toast.error);
  }

  async #read(): Promise<void> {
    const writes = this.#writes;
    const stored = await reviseEdits(this.store, (edit) => edit).catch(ignoreCacheFailure);
    if (writes !== this.#writes) return this.#read();
    if (stored) this.all = stored;
  }
}
