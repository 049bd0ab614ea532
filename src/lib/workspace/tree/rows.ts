import type { Folders, Item } from '../model/item';

/** One line of the tree. Only some are in the page, so each says where it stands. */
export interface Row {
  item: Item;
  level: number;
  position: number;
  siblings: number;
  /** Absent for what cannot be expanded. */
  isExpanded?: boolean;
}

export function treeRows(folders: Folders, expanded: ReadonlySet<string>, top = ''): Row[] {
  const rows: Row[] = [];
  const add = (folder: string, level: number): void =>
    folders.get(folder)?.forEach((item, index, { length }) => {
      const isExpandable = item.kind === 'folder' && item.pending?.type !== 'delete';
      const isExpanded = isExpandable ? expanded.has(item.path) : undefined;
      rows.push({ item, level, position: index + 1, siblings: length, isExpanded });
      if (isExpanded) add(item.path, level + 1);
    });
  add(top, 1);
  return rows;
}

export function flatRows(items: Item[]): Row[] {
  return items.map((item, index) => ({
    item,
    level: 1,
    position: index + 1,
    siblings: items.length,
  }));
}
