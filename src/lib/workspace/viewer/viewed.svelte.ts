import { untrack } from 'svelte';
import type { Files } from '../model/files.svelte';
import { ancestorsOf, type Item } from '../model/item';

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
    const lost = $derived(
      !found && this.#last?.path === navigation.viewed ? this.#last : undefined,
    );
    // A version survives a rename, so it also finds a file moved by `mv` or by a cancelled move.
    const moved = $derived(
      lost?.version
        ? [...files.folders.values()]
            .flat()
            .find(({ version, pending }) => version === lost.version && pending?.type !== 'delete')
        : undefined,
    );
    this.isGone = $derived(!found && !moved);
    this.item = $derived(found ?? moved ?? (this.holdsEdit ? lost : undefined));

    $effect(() => {
      if (found) this.#last = found;
      else if (lost && moved) untrack(() => files.follow(lost.path, moved.path));
    });
    $effect(() => {
      for (const folder of ancestorsOf(navigation.viewed ?? '')) $effect(() => files.watch(folder));
    });
  }
}
