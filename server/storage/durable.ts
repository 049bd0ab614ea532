import { closeSync, fsyncSync, openSync, renameSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Disk } from './disk';

/** An open file, or bytes that stand in for one. */
export interface ReadableFile {
  read(into: Buffer, offset: number, length: number, at: number): Promise<{ bytesRead: number }>;
  close(): Promise<void>;
}

export interface WritableFile {
  readonly fd: number;
  write(
    from: Uint8Array,
    offset: number,
    length: number,
    at: number,
  ): Awaitable<{ bytesWritten: number }>;
  datasync(): Promise<void>;
  close(): Awaitable<void>;
}

type Awaitable<T> = T | Promise<T>;

/** Makes a file of which only the sync waits for the disk, and so only that goes to a thread. */
export function createSmall(disk: Disk, path: string): WritableFile {
  const fd = disk.openSync(path, 'w');
  return {
    fd,
    write: (...what) => ({ bytesWritten: disk.writeSync(fd, ...what) }),
    datasync: () => disk.fdatasync(fd),
    close: () => disk.closeSync(fd),
  };
}

/** A new, renamed or removed name survives a power cut only once its folder is synced. */
export async function syncFolder(disk: Disk, path: string): Promise<void> {
  const folder = await disk.open(path, 'r');
  try {
    await folder.sync();
  } finally {
    await folder.close();
  }
}

/** Renames a finished file or folder, so that neither it nor its new name is lost to a power cut. */
export function moveIntoPlace(from: string, to: string): void {
  const sync = (path: string): void => {
    const handle = openSync(path, 'r');
    try {
      fsyncSync(handle);
    } finally {
      closeSync(handle);
    }
  };
  sync(from);
  renameSync(from, to);
  sync(dirname(to));
}

/** For a small file outside the workspace: a crash leaves the old text or the new. */
export async function replaceFile(path: string, text: string, mode?: number): Promise<void> {
  await writeFile(`${path}.new`, text, { mode, flush: true });
  await rename(`${path}.new`, path);
}

/** A single write may stop short, as it does on a nearly full disk. */
export async function writeAll(file: WritableFile, bytes: Uint8Array, at: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
  }
}

/** Reads `length` bytes, or fewer where the file ends first. */
export async function readAt(
  file: ReadableFile,
  at: number,
  length: number,
  bytes: Buffer = Buffer.allocUnsafe(length),
): Promise<Buffer> {
  let done = 0;
  while (done < length) {
    const { bytesRead } = await file.read(bytes, done, length - done, at + done);
    if (bytesRead === 0) break;
    done += bytesRead;
  }
  return bytes.subarray(0, done);
}

export function readableOf(bytes: Buffer): ReadableFile {
  return {
    read: (into, offset, length, at) =>
      Promise.resolve({ bytesRead: bytes.copy(into, offset, at, at + length) }),
    close: () => Promise.resolve(),
  };
}

/** Does `work`, then closes the file. */
export async function withFile<T, File extends ReadableFile>(
  opening: Promise<File>,
  work: (file: File) => Promise<T>,
): Promise<T> {
  const file = await opening;
  try {
    return await work(file);
  } finally {
    await file.close();
  }
}
