import { createContext } from 'svelte';
import type { Item } from '../model/item';

/** A drag over the tree: of one of its own rows, or of files from outside. */
export class Drag {
  item?: Item;
  /** The folder that a drop would go into. */
  folder = $state<string>();

  start({ dataTransfer }: DragEvent, item: Item): void {
    this.item = item;
    dataTransfer?.setData('text/plain', item.path);
  }

  end(): void {
    this.item = this.folder = undefined;
  }
}

export const [useDrag, provideDrag] = createContext<Drag>();
