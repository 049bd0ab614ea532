// Getting content from one place on disk to another, whole and synced.
import type { FileHandle } from 'node:fs/promises';
import { MiB } from '#protocol/limits';
import { errnoOf, ignoring, type Disk } from '../../storage/disk';
import { readAt, writeAll, type ReadableFile } from '../../storage/durable';
import { finish, partialName, type Folder, type Traits } from './folder';
import { nameTaken } from '../path';
import { toDisk, type DiskPath } from './raw-names';

export type ByteSource = Uint8Array | AsyncIterable<Uint8Array>;

const PERMISSION_BITS = 0o777;

/** The destination is on another mount, or on a file system that has no hard links. */
export function needsCopy(error: unknown): boolean {
  return ['EXDEV', 'EPERM', 'ENOTSUP', 'ENOSYS'].includes(errnoOf(error) ?? '');
}

/** The bytes from `start` up to `end`, or up to the end of the file if that comes first. */
export async function* chunksOf(
  file: ReadableFile,
  start: number,
  end: number,
): AsyncGenerator<Buffer> {
  for (let at = start; at < end;) {
    const chunk = await readAt(file, at, Math.min(MiB, end - at));
    if (chunk.length === 0) return;
    at += chunk.length;
    yield chunk;
  }
}

/** Makes a new file and syncs it. A failure leaves nothing behind. */
export async function createFile(
  disk: Disk,
  path: DiskPath,
  content: ByteSource,
  { mode, mtimeMs }: Traits = {},
): Promise<void> {
  const file = await disk.open(path, 'wx');
  try {
    let at = 0;
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      await writeAll(file, chunk, at);
      at += chunk.length;
    }
    await finish(file, { mode: mode && mode & PERMISSION_BITS, mtimeMs });
  } catch (error) {
    await disk.unlink(path);
    throw error;
  } finally {
    await file.close();
  }
}

/** Lends a hidden file name in `folder`, and removes whatever is left under it. */
export async function withPartial<T>(
  folder: Folder,
  work: (path: DiskPath) => Promise<T>,
): Promise<T> {
  const path = folder.at(partialName());
  try {
    return await work(path);
  } finally {
    await folder.disk.unlink(path).catch(ignoring('ENOENT'));
  }
}

/** The name never shows a part. The caller syncs the folder. */
export function putFile(
  folder: Folder,
  name: string,
  content: ByteSource,
  as: Traits,
): Promise<void> {
  return withPartial(folder, async (partial) => {
    await createFile(folder.disk, partial, content, as);
    await folder.disk.rename(partial, folder.at(name));
  });
}

/** Copies an open file with its permissions and date, and closes it. */
export async function copyFile(disk: Disk, source: FileHandle, to: DiskPath): Promise<void> {
  try {
    const stats = await source.stat();
    await createFile(disk, to, chunksOf(source, 0, stats.size), stats);
  } finally {
    await source.close();
  }
}

/** Copies a file, link or folder. Pipes and sockets hold no data, and are left out. */
async function copyTree(from: Folder, name: string, to: Folder, as: string): Promise<void> {
  const { disk } = from;
  const stats = await disk.lstat(from.at(name));
  if (stats.isFile()) await copyFile(disk, await from.openFile(name), to.at(as));
  else if (stats.isSymbolicLink()) await disk.symlink(toDisk(await from.readLink(name)), to.at(as));
  else if (stats.isDirectory()) {
    await disk.mkdir(to.at(as));
    await (
      await from.enter(name)
    ).use(async (source) =>
      (await to.enter(as)).use(async (copy) => {
        for (const child of await source.children()) {
          await copyTree(source, child.name, copy, child.name);
        }
        await copy.finish(stats);
      }),
    );
  }
}

/** Copies under a hidden name first, so that the new name never shows a part. */
export async function copyWhole(from: Folder, name: string, to: Folder, as: string): Promise<void> {
  const partial = partialName();
  try {
    await copyTree(from, name, to, partial);
    if (await to.lstat(as)) throw nameTaken(as);
    // A lone pipe leaves no copy to rename.
    await to.disk.rename(to.at(partial), to.at(as)).catch(ignoring('ENOENT'));
    await to.sync();
  } finally {
    await to.remove(partial);
  }
}

/** Renames, or between mounts copies and then removes. The caller has seen that `as` is free. */
export async function relocate(from: Folder, name: string, to: Folder, as: string): Promise<void> {
  try {
    await from.disk.rename(from.at(name), to.at(as));
    await to.sync();
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw error;
    await copyWhole(from, name, to, as);
    // Hidden first, so that a crash cannot leave half a folder in view.
    const leaving = partialName();
    await from.disk.rename(from.at(name), from.at(leaving));
    await from.remove(leaving);
  }
  await from.sync();
}
