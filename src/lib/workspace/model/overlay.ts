// What the tree will be once the outbox is through. The server's listings are never changed by a
// waiting operation, so cancelling one, or its refusal, needs no undoing.
import type { FileOperation, Outcome } from '#protocol/operations';
import { afterMove, isWithin, nameOf, parentOf } from '#protocol/paths';
import { sortItems, type Folders, type Item } from './item';

export interface Queued {
  id: string;
  operation: FileOperation;
}

export function withPending(seen: Folders, queue: readonly Queued[]): Folders {
  const draft = new Draft(seen);
  for (const { id, operation } of queue) {
    const pending = { id, type: operation.type };
    // A deleted item stays in sight, so that its deletion can be cancelled.
    if (operation.type === 'delete') draft.markDeleted(operation.path, pending);
    else draft.apply(operation, { pending });
  }
  return draft.folders;
}

/** The listings after an operation that the server has confirmed, until it lists them afresh. */
export function withApplied(seen: Folders, operation: FileOperation, outcome: Outcome): Folders {
  const draft = new Draft(seen);
  const path = operation.type === 'write-file' ? (outcome.path ?? operation.path) : operation.path;
  draft.apply({ ...operation, path }, outcome.version ? { version: outcome.version } : {});
  return draft.folders;
}

/** Where the server still has what the tree shows at `path`. */
export function serverPathOf(path: string, queue: readonly Queued[]): string {
  return queue.reduceRight(
    (current, { operation }) =>
      operation.type === 'move' ? afterMove(current, operation.to, operation.path) : current,
    path,
  );
}

/** Where the tree shows what the server has at `path`. */
export function shownPathOf(path: string, queue: readonly Queued[]): string {
  return queue.reduce(
    (current, { operation }) =>
      operation.type === 'move' ? afterMove(current, operation.path, operation.to) : current,
    path,
  );
}

/** The newest text that waits to be written to the file shown at `path`. */
export function pendingTextOf(path: string, queue: readonly Queued[]): string | undefined {
  let current = path;
  for (const { operation } of queue.toReversed()) {
    if (operation.type === 'write-file' && operation.path === current) return operation.text;
    if (operation.type === 'delete' && isWithin(current, operation.path)) return undefined;
    if (operation.type === 'move') current = afterMove(current, operation.to, operation.path);
  }
}

type Marks = Partial<Pick<Item, 'pending' | 'version'>>;

class Draft {
  readonly folders: Map<string, readonly Item[]>;

  constructor(seen: Folders) {
    this.folders = new Map(seen);
  }

  apply(operation: FileOperation, marks: Marks): void {
    const { path } = operation;
    switch (operation.type) {
      case 'write-file': {
        const size = new TextEncoder().encode(operation.text).length;
        const version = this.#find(path)?.version ?? null;
        return this.#put({ name: nameOf(path), path, kind: 'file', size, version }, marks);
      }
      case 'make-folder':
        return this.#makeFolder(path, marks);
      case 'move':
        return this.#move(path, operation.to, marks);
      case 'delete':
        this.#takeBelow(path);
        return this.#remove(path);
    }
  }

  markDeleted(path: string, pending: Item['pending']): void {
    const item = this.#find(path);
    this.#takeBelow(path);
    if (item) this.#put(item, { pending });
  }

  #move(from: string, to: string, marks: Marks): void {
    const item = this.#find(from);
    // The listing may show the result already.
    if (!item) return;
    const below = this.#takeBelow(from);
    this.#takeBelow(to);
    this.#remove(from);
    this.#put({ ...item, name: nameOf(to), path: to }, marks);
    for (const [folder, items] of below) {
      const moved = items.map((child) => ({ ...child, path: afterMove(child.path, from, to) }));
      this.folders.set(afterMove(folder, from, to), moved);
    }
  }

  #makeFolder(path: string, marks: Marks): void {
    if (path === '' || this.#find(path)) return;
    this.#put({ name: nameOf(path), path, kind: 'folder', size: 0, version: null }, marks);
    if (!this.folders.has(path)) this.folders.set(path, []);
  }

  #put(item: Item, marks: Marks): void {
    const folder = parentOf(item.path);
    this.#makeFolder(folder, { pending: marks.pending });
    const others = this.folders.get(folder)?.filter(({ name }) => name !== item.name) ?? [];
    this.folders.set(folder, sortItems([...others, { ...item, ...marks }]));
  }

  #find(path: string): Item | undefined {
    const items = this.folders.get(parentOf(path));
    return items?.find((item) => item.path === path && item.pending?.type !== 'delete');
  }

  #remove(path: string): void {
    const others = this.folders.get(parentOf(path))?.filter((item) => item.path !== path);
    if (others) this.folders.set(parentOf(path), others);
  }

  #takeBelow(path: string): [string, readonly Item[]][] {
    const below = [...this.folders].filter(([folder]) => isWithin(folder, path));
    for (const [folder] of below) this.folders.delete(folder);
    return below;
  }
}
