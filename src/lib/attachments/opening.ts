// Gets a drop ready for the worker. To learn a file's size, or to post it, Chromium blocks the page
// for longer than it takes to read a small file. So small files go as bytes, and the others are
// sized a few at a time.
import { KiB, MiB } from '#protocol/limits';
import { newId } from '#protocol/schema';
import type { FileBytes } from '$lib/store/records';
import type { Picked, Refused, Supplied } from '$lib/sync/view';
import type { Found } from './picking';

export const OPENED_AT_ONCE = 50;
/** Each part costs the worker a write to disk, and a look at every upload that it has. */
const MOST_PARTS = 20;
const LARGEST_READ = 64 * KiB;
/** What one drop may read here. The worker reads the rest, in flat memory. */
const READ_BUDGET = 64 * MiB;
/** How far a browser may have read ahead by the time that a file turns out to be large. */
const READ_AHEAD = MiB;

export interface Drop {
  picked: Picked[];
  unreadable: Refused[];
  /** The contents of the items that have an `unreadId`, a part at a time. */
  parts?: AsyncIterable<Supplied[]>;
}

export async function openAll(found: Found[]): Promise<Drop> {
  const files: (FileBytes | undefined)[] = [];
  for await (const batch of openInBatches(found)) files.push(...batch);
  return dropOf(found, (at) => files[at] && { file: files[at] });
}

/** Opens nothing yet, so that the drop is on record, and its first files leave, while it is read. */
export function listAll(found: Found[]): Drop {
  const ids = found.map(({ source }) => source && newId());
  async function* readParts(): AsyncGenerator<Supplied[]> {
    let at = 0;
    let part: Supplied[] = [];
    for await (const batch of openInBatches(found)) {
      for (const file of batch) {
        const id = ids[at++];
        if (id) part.push({ id, file });
      }
      if (part.length < found.length / MOST_PARTS && at < found.length) continue;
      yield part;
      part = [];
    }
  }
  return { ...dropOf(found, (at) => ({ unreadId: ids[at] })), parts: readParts() };
}

function dropOf(found: Found[], contentAt: (at: number) => Partial<Picked> | undefined): Drop {
  const drop: Drop = { picked: [], unreadable: [] };
  found.forEach(({ path, source, isUnreadable }, at) => {
    const content = source ? contentAt(at) : {};
    if (content && !isUnreadable) drop.picked.push({ path, ...content });
    else drop.unreadable.push({ path, message: 'The browser could not read everything' });
  });
  return drop;
}

/** Gives nothing for a folder, and for a file that cannot be read. */
async function* openInBatches(found: Found[]): AsyncGenerator<(FileBytes | undefined)[]> {
  let budget = READ_BUDGET;
  const open = async (source: File | FileSystemFileEntry): Promise<FileBytes> => {
    const file = await fileOf(source);
    // Chromium gives a size of 0 for a file that has gone, which only a read tells from an empty one.
    let bytes = budget > 0 ? await readIfSmall(file).catch(() => undefined) : undefined;
    if (!bytes && file.size === 0) bytes = await readIfSmall(file);
    budget -= bytes?.length ?? Math.min(file.size, READ_AHEAD);
    return bytes ?? file;
  };
  for (let start = 0; start < found.length; start += OPENED_AT_ONCE) {
    if (budget <= 0) await nextTask();
    const batch = found.slice(start, start + OPENED_AT_ONCE);
    yield Promise.all(
      batch.map(async ({ source }) => source && open(source).catch(() => undefined)),
    );
  }
}

function fileOf(source: File | FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) =>
    source instanceof File ? resolve(source) : source.file(resolve, reject),
  );
}

/** Gives nothing for a file that is large, or that does not come in one piece. */
async function readIfSmall(file: File): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const reader = file.stream().getReader();
  const { value } = await reader.read();
  if (value && value.length <= LARGEST_READ && (await reader.read()).done) return value;
  await reader.cancel();
}

/** A timer would not do: those of a hidden page fire once a second. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}
