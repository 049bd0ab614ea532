import { constants, existsSync, type Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { HoldallError } from '#protocol/errors';
import { newId } from '#protocol/schema';
import { errnoOf, ignoring, type Disk } from '../../storage/disk';
import { syncFolder } from '../../storage/durable';
import { mapConcurrently } from '../../storage/concurrency';
import { assertOneName, outsideWorkspace } from '../path';
import { fromDisk, needsRawRead, toDisk, type DiskPath } from './raw-names';

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
/** Linux's flag to open a name without reading it, which Node does not list. */
const O_PATH = 0o10000000;
const HAS_PROC = existsSync('/proc/self/fd');

const PARTIAL_NAME = /^\.holdall-partial-[\da-f]{48}$/;
const OWN_PARTIALS = `.holdall-partial-${newId()}`;

/** A name for something unfinished. No listing shows it, and a later process removes it. */
export function partialName(): string {
  return OWN_PARTIALS + newId();
}

export function isPartial(name: string): boolean {
  return PARTIAL_NAME.test(name);
}

export type Traits = Partial<Pick<Stats, 'mode' | 'mtimeMs'>>;

/** Gives a new file or folder its permissions and date, and syncs it. */
export async function finish(handle: FileHandle, { mode, mtimeMs }: Traits): Promise<void> {
  if (mode !== undefined) await handle.chmod(mode);
  // As text, since Node takes a number below zero for the present time.
  if (mtimeMs !== undefined) await handle.utimes(new Date(), String(mtimeMs / 1000));
  await handle.sync();
}

export interface Child {
  name: string;
  isFolder: boolean;
}

/**
 * An open folder. Node has no `openat`, so names in it are reached through its descriptor in
 * /proc: whatever is swapped into the path that led here, they stay names in this folder (S2).
 */
export class Folder {
  readonly #location: string;

  private constructor(
    readonly disk: Disk,
    private readonly handle: FileHandle,
    openedAs: string,
  ) {
    this.#location = HAS_PROC ? `/proc/self/fd/${handle.fd}` : openedAs;
  }

  /** Follows links, so `path` must be one that no command can alter. */
  static async open(disk: Disk, path: string): Promise<Folder> {
    return new Folder(disk, await disk.open(path, O_RDONLY | O_DIRECTORY), path);
  }

  /** Like `open`, but makes the folder if it is missing. */
  static async make(disk: Disk, path: string): Promise<Folder> {
    const existing = await Folder.open(disk, path).catch(ignoring('ENOENT'));
    if (existing) return existing;
    await disk.mkdir(path, { recursive: true });
    await syncFolder(disk, dirname(path));
    return Folder.open(disk, path);
  }

  /** Good only while this folder is open. */
  get self(): DiskPath {
    return toDisk(`${this.#location}/.`);
  }

  /** Good only while this folder is open, and only for calls that follow no final link. */
  at(name: string): DiskPath {
    assertOneName(name);
    return toDisk(`${this.#location}/${name}`);
  }

  async enter(name: string): Promise<Folder> {
    try {
      const handle = await this.disk.open(this.at(name), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
      return new Folder(this.disk, handle, `${this.#location}/${name}`);
    } catch (error) {
      const refused = ['ENOTDIR', 'ELOOP'].includes(errnoOf(error) ?? '');
      throw refused && (await this.lstat(name))?.isSymbolicLink() ? outsideWorkspace() : error;
    }
  }

  /** Does `work`, then closes the folder. */
  async use<T>(work: (folder: Folder) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } finally {
      await this.close();
    }
  }

  /** Opens a regular file to read. It never waits, as it otherwise would on a named pipe. */
  async openFile(name: string): Promise<FileHandle> {
    const file = await this.disk
      .open(this.at(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
      .catch((error: unknown) => {
        if (errnoOf(error) === 'ELOOP') throw outsideWorkspace();
        return ignoring('ENXIO')(error);
      });
    const stats = await file?.stat();
    if (file && stats?.isFile()) return file;
    await file?.close();
    const what = stats?.isDirectory() ? 'a folder' : 'a pipe, socket or device';
    throw new HoldallError('not-a-file', `${name} is ${what}, not a file`);
  }

  lstat(name: string): Promise<Stats | undefined> {
    return this.disk.lstat(this.at(name)).catch(ignoring('ENOENT'));
  }

  /** Blocks, as `readNow` does. Both are for loops over very many small files. */
  lstatNow(name: string): Stats | undefined {
    return this.disk.lstatSync(this.at(name), { throwIfNoEntry: false });
  }

  /** Up to `size` bytes, and how the file stood after the read. Nothing if it cannot be read. */
  readNow(name: string, size: number): { bytes: Buffer; stats: Stats } | undefined {
    const { disk } = this;
    let fd: number | undefined;
    try {
      fd = disk.openSync(this.at(name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      const bytes = Buffer.allocUnsafe(size);
      const isWhole = disk.readSync(fd, bytes, 0, size, 0) === size;
      return isWhole ? { bytes, stats: disk.fstatSync(fd) } : undefined;
    } catch (error) {
      return ignoring('ENOENT', 'EACCES', 'ELOOP', 'ENXIO', 'EISDIR', 'ESPIPE')(error);
    } finally {
      if (fd !== undefined) disk.closeSync(fd);
    }
  }

  /** Follows no link, and works on what its present mode lets nobody read. */
  async chmod(name: string, mode: number): Promise<void> {
    const handle = HAS_PROC && (await this.disk.open(this.at(name), O_PATH | O_NOFOLLOW));
    try {
      const stats = await (handle ? handle.stat() : this.disk.lstat(this.at(name)));
      if (stats.isSymbolicLink()) throw outsideWorkspace();
      await this.disk.chmod(handle ? `/proc/self/fd/${handle.fd}` : this.at(name), mode);
    } finally {
      if (handle) await handle.close();
    }
  }

  async readLink(name: string): Promise<string> {
    return fromDisk(await this.disk.readlink(this.at(name), 'buffer'));
  }

  async children(): Promise<Child[]> {
    const all = await this.allChildren();
    for (const { name } of all) {
      if (isPartial(name) && !name.startsWith(OWN_PARTIALS)) {
        // A read-only folder must still list, so a leftover that cannot go just stays hidden.
        await this.remove(name).catch(() => undefined);
      }
    }
    return all.filter(({ name }) => !isPartial(name));
  }

  /** With the unfinished ones. */
  async allChildren(): Promise<Child[]> {
    const found = await this.disk.readdir(this.self, { withFileTypes: true });
    if (!found.some(({ name }) => needsRawRead(name))) {
      return found.map((child) => ({ name: child.name, isFolder: child.isDirectory() }));
    }
    const names = (await this.disk.readdir(this.self, 'buffer')).map(fromDisk);
    return mapConcurrently(names, 16, async (name) => {
      return { name, isFolder: (await this.lstat(name))?.isDirectory() ?? false };
    });
  }

  /** Removes a name and everything below it, for good. Links are removed, never followed. */
  async remove(name: string): Promise<void> {
    if (!(await this.lstat(name))?.isDirectory()) {
      return this.disk.unlink(this.at(name)).catch(ignoring('ENOENT'));
    }
    const inner = await this.enter(name);
    await inner.use(async () => {
      // Package caches make their folders read-only.
      await inner.handle.chmod(0o700).catch(ignoring('EPERM'));
      for (const child of await inner.allChildren()) await inner.remove(child.name);
    });
    await this.disk.rmdir(this.at(name));
  }

  /** The bytes of a file, or of all the files below a folder. */
  async sizeOf(name: string): Promise<number> {
    const stats = await this.lstat(name);
    if (!stats?.isDirectory()) return stats?.isFile() ? stats.size : 0;
    return (await this.enter(name)).use(async (inner) => {
      const children = await inner.children();
      const files = children.filter(({ isFolder }) => !isFolder);
      const sizes = await mapConcurrently(files, 32, (file) => inner.sizeOf(file.name));
      for (const child of children) if (child.isFolder) sizes.push(await inner.sizeOf(child.name));
      return sizes.reduce((sum, size) => sum + size, 0);
    });
  }

  stat(): Promise<Stats> {
    return this.handle.stat();
  }

  finish(traits: Traits): Promise<void> {
    return finish(this.handle, traits);
  }

  sync(): Promise<void> {
    return this.handle.sync();
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
