import type { Random } from './random';

/** Bytes, as Latin-1 text: cheap to compare, and good as a key. */
export type ByteString = string;

let lastNumber = 0;

class Inode {
  readonly ino = ++lastNumber;
  readonly birthtimeMs = 0;
  mtimeMs = 0;
  nlink = 0;

  constructor(readonly mount: string) {}
}

/** Inode numbers are in versions, and so on the wire: each run counts them from the start. */
export function restartNumbering() {
  lastNumber = 0;
}

export class FolderNode extends Inode {
  names = new Map<string, Node>();
  readonly syncedNames = new Map<string, Node>();
}

export class FileNode extends Inode {
  content: ByteString = '';
  syncedContent: ByteString = '';
  #dirtyFrom = 0;

  write(at: number, bytes: ByteString) {
    const rest = this.content.slice(at + bytes.length);
    this.truncate(at);
    this.content += bytes + rest;
  }

  truncate(length: number) {
    this.#dirtyFrom = Math.min(this.#dirtyFrom, length);
    this.content = resized(this.content, length);
    this.mtimeMs = Math.max(Date.now(), this.mtimeMs + 0.001);
  }

  /** What was written after the sync began, past `length`, is not covered by it. */
  sync(length = this.content.length) {
    const end = Math.min(this.content.length, Math.max(length, this.#dirtyFrom));
    const clean = resized(this.syncedContent, this.#dirtyFrom);
    this.syncedContent = clean + this.content.slice(this.#dirtyFrom, end);
    this.#dirtyFrom = end;
  }

  /** As on Linux: the bytes still read back, and the next sync succeeds without writing them. */
  failSync() {
    this.#dirtyFrom = this.content.length;
  }

  /** Of what was not synced there stays nothing, a part, or only the length. */
  losePower(random: Random) {
    if (this.content === this.syncedContent) return;
    const length = this.#dirtyFrom + random.below(this.content.length - this.#dirtyFrom + 1);
    const fate = random.pick(['nothing', 'part', 'length']);
    if (fate === 'part') this.sync(length);
    if (fate === 'length') this.syncedContent = resized(this.syncedContent, this.content.length);
    this.content = this.syncedContent;
    this.#dirtyFrom = this.content.length;
  }
}

export type Node = FileNode | FolderNode;

function resized(content: ByteString, length: number) {
  return content.slice(0, length).padEnd(length, '\0');
}
