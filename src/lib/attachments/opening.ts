import { KiB, MiB } from '#protocol/limits';
import type { Picked, Refused } from '$lib/sync/view';
import type { Found } from './picking';

const OPENED_AT_ONCE = 50;
const LARGEST_READ = 64 * KiB;
/** What one drop may read here. The worker reads the rest, in flat memory. */
const READ_BUDGET = 64 * MiB;
/** How far a browser may have read ahead by the time that a file turns out to be large. */
const READ_AHEAD = MiB;

/**
 * Gets a drop ready for the worker. To learn a file's size, or to post it, Chromium blocks the page
 * for longer than it takes to read a small file. So small files go as bytes, and the others are
 * sized a few at a time.
 */
export async function openAll(
  found: Found[],
): Promise<{ picked: Picked[]; unreadable: Refused[] }> {
  let budget = READ_BUDGET;
  const open = async (source: File | FileSystemFileEntry): Promise<Picked['file']> => {
    const file = await fileOf(source);
    // Chromium gives a size of 0 for a file that has gone, which only a read tells from an empty one.
    let bytes = budget > 0 ? await readIfSmall(file).catch(() => undefined) : undefined;
    if (!bytes && file.size === 0) bytes = await readIfSmall(file);
    budget -= bytes?.length ?? Math.min(file.size, READ_AHEAD);
    return bytes ?? file;
  };

  const picked: Picked[] = [];
  const unreadable: Refused[] = [];
  for (let start = 0; start < found.length; start += OPENED_AT_ONCE) {
    if (budget <= 0) await nextTask();
    const batch = found.slice(start, start + OPENED_AT_ONCE);
    const files = await Promise.allSettled(batch.map(async ({ source }) => source && open(source)));
    batch.forEach(({ path, isUnreadable }, index) => {
      const file = files[index];
      if (file?.status === 'fulfilled' && !isUnreadable) picked.push({ path, file: file.value });
      else unreadable.push({ path, message: 'The browser could not read everything' });
    });
  }
  return { picked, unreadable };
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
