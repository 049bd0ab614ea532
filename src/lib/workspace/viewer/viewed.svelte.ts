import { untrack } from 'svelte';
import { ancestorsOf, nameOf } from '#protocol/paths';
import type { UnsavedEdit } from '$lib/store/workspace-edits';
import type { Files } from '../model/files.svelte';
import { findVersion, type Item } from '../model/item';

/** The file in the viewer, through renames and deletion. */
export class Viewed {
  /** Set by the editor: text that is not saved keeps the viewer open, even if its file goes. */
  holdsEdit = $state(false);
  readonly item: Item | undefined;
  readonly isGone: boolean;
  #last = $state.raw<Item>();

  constructor(files: Files) {
    const { navigation } = files;
    const found = $derived(navigation.viewed ? files.find(navigation.viewed) : undefined);
    const lost = $derived.by(() => {
      if (found) return undefined;
      const known = [this.#last, navigation.resumed && standInFor(navigation.resumed)];
      return known.find((item) => item?.path === navigation.viewed);
    });
    const moved = $derived(lost && findVersion(files.folders, lost.version));
    this.isGone = $derived(!found && !moved);
    this.item = $derived(
      found ?? moved ?? (this.holdsEdit || navigation.resumed ? lost : undefined),
    );

    $effect(() => {
      if (found) this.#last = found;
      else if (lost && moved) untrack(() => files.follow(lost.path, moved.path));
    });
    $effect(() => {
      for (const folder of ancestorsOf(navigation.viewed ?? '')) $effect(() => files.watch(folder));
    });
  }
}

function standInFor({ path, base }: UnsavedEdit): Item {
  return { name: nameOf(path), path, kind: 'file', size: 0, version: base.version };
}
