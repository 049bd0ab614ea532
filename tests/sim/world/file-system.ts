import { basename, dirname } from 'node:path';
import { FileNode, FolderNode, type Node } from './inodes';
import type { Random } from './random';

/** Without a node, the name is removed. */
type Naming = [folder: FolderNode, name: string, node?: Node];

export const AMPLE_ROOM = 2 ** 30;

/** Files in memory, which know what of them would outlast a power cut. */
export class FileSystem {
  readonly root = new FolderNode('main');
  /** Rises with every change, so that checks can skip the steps that made none. */
  revision = 0;
  room = AMPLE_ROOM;
  /** Changes of names that are not on disk yet, oldest first. Each is all or nothing. */
  #journal: Naming[][] = [];

  find(path: string, view: 'names' | 'syncedNames' = 'names') {
    let node: Node | undefined = this.root;
    for (const name of path.split('/')) {
      if (name) node = node instanceof FolderNode ? node[view].get(name) : undefined;
    }
    return node;
  }

  /** Every file below a folder, by its path from there. */
  filesIn(path: string, view: 'names' | 'syncedNames' = 'names') {
    const files = new Map<string, FileNode>();
    const visit = (folder: FolderNode, prefix: string) => {
      for (const [name, node] of folder[view]) {
        if (node instanceof FileNode) files.set(prefix + name, node);
        else visit(node, `${prefix}${name}/`);
      }
    };
    const top = this.find(path, view);
    if (top instanceof FolderNode) visit(top, '');
    return files;
  }

  rename(...namings: Naming[]) {
    for (const [folder, name, node] of namings) {
      if (node) node.nlink++;
      const old = folder.names.get(name);
      if (old && --old.nlink === 0 && old instanceof FileNode) this.room += old.content.length;
      assign(folder.names, name, node);
    }
    this.#journal.push(namings);
    this.revision++;
  }

  /** Makes the missing folders of a path, durably. */
  makeFolder(path: string, mount?: string): FolderNode {
    const existing = this.find(path);
    if (existing) return existing as FolderNode;
    const parent = this.makeFolder(dirname(path));
    const folder = new FolderNode(mount ?? parent.mount);
    this.rename([parent, basename(path), folder]);
    this.syncFolder(parent);
    return folder;
  }

  /** Writes out the changes to this folder, its own making, and those that they build on. */
  syncFolder(folder: FolderNode) {
    const involved = new Set<Node | undefined>([folder]);
    const due = new Set<Naming[]>();
    for (const change of this.#journal.toReversed()) {
      if (!change.some(([parent, , node]) => involved.has(parent) || involved.has(node))) continue;
      due.add(change);
      for (const [parent] of change) involved.add(parent);
    }
    this.#writeOut(this.#journal.filter((change) => due.has(change)));
    this.#journal = this.#journal.filter((change) => !due.has(change));
  }

  losePower(random: Random) {
    this.#writeOut(this.#journal.slice(0, random.below(this.#journal.length + 1)));
    this.#journal = [];
    const links = new Map<Node, number>();
    const restore = (folder: FolderNode) => {
      folder.names = new Map(folder.syncedNames);
      for (const node of folder.names.values()) {
        node.nlink = (links.get(node) ?? 0) + 1;
        links.set(node, node.nlink);
        if (node instanceof FileNode) node.losePower(random);
        else restore(node);
      }
    };
    restore(this.root);
  }

  #writeOut(changes: Naming[][]) {
    for (const [folder, name, node] of changes.flat()) assign(folder.syncedNames, name, node);
    this.revision++;
  }
}

function assign(names: Map<string, Node>, name: string, node?: Node) {
  if (node) names.set(name, node);
  else names.delete(name);
}
