/* eslint-disable svelte/prefer-svelte-reactivity -- Listings are replaced whole; the rest is bookkeeping. */
import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import { Emitter, type Unsubscribe } from '#protocol/emitter';
import { hasCode, toProblem, type Problem } from '#protocol/errors';
import type { FileOperation, Outcome } from '#protocol/operations';
import { joinPath, nameOf, parentOf } from '#protocol/paths';
import type { Store } from '$lib/store/store';
import { dropFolders, readFolder, writeFolder } from '$lib/store/workspace-folders';
import { ignoreCacheFailure } from './cache-failure';
import { sortItems, type Folders, type SeenItem } from './item';
import { withApplied } from './overlay';
import { fetchListing } from './server';

/** Tells whether a fresh listing shows that a path is no more. */
export type IsGone = (path: string) => boolean;

/** Folders as the server last listed them: from this device first, then kept fresh while watched. */
export class Listings {
  folders = $state.raw<Folders>(new Map());
  /** Why a folder's last fetch failed. */
  readonly problems = new SvelteMap<string, Problem>();
  readonly listed = new Emitter<IsGone>();

  readonly #watchers = new Map<string, number>();
  /** Fetched, or being fetched, since the last word that they changed. */
  readonly #current = new Set<string>();
  readonly #fetching = new Map<string, Promise<void>>();
  #operationsApplied = 0;

  constructor(private readonly store: Store) {}

  watch(folder: string): Unsubscribe {
    this.#watchers.set(folder, (this.#watchers.get(folder) ?? 0) + 1);
    untrack(() => void this.load(folder));
    return () => {
      const left = (this.#watchers.get(folder) ?? 1) - 1;
      if (left > 0) this.#watchers.set(folder, left);
      else this.#watchers.delete(folder);
    };
  }

  /** Resolves when the folder is as fresh as it can be had. A failure goes to `problems`. */
  async load(folder: string): Promise<void> {
    if (!this.#current.has(folder) && !this.#fetching.has(folder)) {
      const fetching = this.#fetchUntilCurrent(folder).finally(() => this.#fetching.delete(folder));
      this.#fetching.set(folder, fetching);
    }
    await this.#fetching.get(folder);
  }

  /** Without a list, every folder is out of date. */
  invalidate(folders: Iterable<string> = [...this.#current]): void {
    for (const folder of folders) {
      this.#current.delete(folder);
      if (this.#watchers.has(folder)) void this.load(folder);
    }
  }

  /** Shows a confirmed operation at once, so that the tree does not flick back before the fetch. */
  settle(operation: FileOperation, outcome: Outcome): void {
    const before = this.folders;
    this.folders = withApplied(before, operation, outcome);
    this.#operationsApplied++;
    const known = new Set([...before.keys(), ...this.folders.keys()]);
    this.invalidate([...known].filter((path) => before.get(path) !== this.folders.get(path)));
  }

  /** Takes a folder from this device's cache, unless it is known already. */
  async recall(folder: string): Promise<void> {
    if (this.folders.has(folder)) return;
    const entries = await readFolder(this.store, folder).catch(ignoreCacheFailure);
    if (!entries || this.folders.has(folder)) return;
    const items = entries.map((entry) => ({ ...entry, path: joinPath(folder, entry.name) }));
    this.folders = new Map(this.folders).set(folder, items);
  }

  async #fetchUntilCurrent(folder: string): Promise<void> {
    await this.recall(folder);
    while (!this.#current.has(folder)) {
      this.#current.add(folder);
      const applied = this.#operationsApplied;
      try {
        const items = await fetchListing(folder);
        // An answer from before an operation would undo it on the screen.
        if (applied === this.#operationsApplied) this.#accept(folder, sortItems(items));
        else this.#current.delete(folder);
      } catch (error) {
        if (hasCode(error, 'not-found', 'not-a-folder')) this.#forget((path) => path === folder);
        this.problems.set(folder, toProblem(error));
      }
    }
  }

  #accept(folder: string, items: SeenItem[]): void {
    const names = new Set(items.map((item) => item.name));
    const isGone: IsGone = (path) =>
      path !== '' &&
      (parentOf(path) === folder ? !names.has(nameOf(path)) : isGone(parentOf(path)));
    this.#forget(isGone);
    this.folders = new Map(this.folders).set(folder, items);
    this.problems.delete(folder);
    this.listed.emit(isGone);

    const entries = items.map(({ name, kind, size, version }) => ({ name, kind, size, version }));
    writeFolder(this.store, folder, entries).catch(ignoreCacheFailure);
    dropFolders(this.store, isGone).catch(ignoreCacheFailure);
  }

  #forget(isGone: IsGone): void {
    this.folders = new Map([...this.folders].filter(([path]) => !isGone(path)));
  }
}
