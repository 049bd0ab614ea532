import { SvelteSet } from 'svelte/reactivity';
import { afterMove, ancestorsOf, isWithin } from '#protocol/paths';
import type { Place } from '#protocol/place';
import type { Projects } from '$lib/session/projects.svelte';
import type { UnsavedEdit } from '$lib/store/workspace-edits';

/** Where the user is in the workspace. It lasts while the drawer is closed. */
export class Navigation {
  readonly expanded = new SvelteSet<string>();
  query = $state('');
  /** The row that the keyboard is on. */
  cursor = $state<string>();
  /** The file in the viewer. It shows only while the file exists. */
  viewed = $state<string>();
  /** Where the viewer was asked to open. Each request is a new object, so a view goes there again. */
  place = $state.raw<Place>();
  /** Counts the files opened. A rename is not an opening, so the viewer keeps its state. */
  openings = $state(0);
  /** Why the last `show` found nothing. */
  notFound = $state<string>();

  /** The unsaved text that the viewer was opened for. Its file need not exist. */
  resumed = $state.raw<UnsavedEdit>();

  /** The project whose folder the user has left for the whole workspace. */
  #left = $state<string>();

  constructor(private readonly projects: Projects) {}

  /** The folder that the tree starts at. */
  get top(): string {
    return this.#left === this.projects.currentId ? '' : this.projects.folder;
  }

  showWhole(isWhole: boolean): void {
    this.#left = isWhole ? this.projects.currentId : undefined;
  }

  reveal(path: string): void {
    this.showWhole(!isWithin(path, this.projects.folder) || !this.top);
    for (const folder of ancestorsOf(path)) this.expanded.add(folder);
    this.cursor = path;
  }

  view(path: string, place?: Place): void {
    if (path !== this.viewed || this.resumed) this.openings++;
    this.resumed = undefined;
    this.viewed = path;
    this.place = place && { ...place };
    this.notFound = undefined;
  }

  resume(edit: UnsavedEdit): void {
    this.view(edit.path);
    this.resumed = edit;
    this.openings++;
  }

  follow(from: string, to: string): void {
    this.viewed &&= afterMove(this.viewed, from, to);
    this.cursor &&= afterMove(this.cursor, from, to);
    for (const folder of [...this.expanded].filter((path) => isWithin(path, from))) {
      this.expanded.delete(folder);
      this.expanded.add(afterMove(folder, from, to));
    }
  }
}
