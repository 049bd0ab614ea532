import { createCipheriv, createHash, randomBytes } from 'node:crypto';
import { closeSync, createReadStream, existsSync, openSync, readdirSync, writeSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { expect, type Page } from '@playwright/test';
import { MiB } from '#protocol/limits';
import type { Layout } from '../../server/storage/layout';
import type { ServerProcess } from './server';

/** Writes bytes that neither repeat nor compress, and gives their path. */
export function writeRandomFile(folder: string, name: string, size: number) {
  const noise = createCipheriv('aes-128-ctr', randomBytes(16), randomBytes(16));
  const zeros = Buffer.alloc(Math.min(size, 4 * MiB));
  const file = openSync(join(folder, name), 'w');
  for (let left = size; left > 0; left -= zeros.length) {
    writeSync(file, noise.update(zeros.subarray(0, left)));
  }
  closeSync(file);
  return join(folder, name);
}

export async function sha256Of(path: string) {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: MiB }), hash);
  return `sha256:${hash.digest('hex')}`;
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);

export const uploadedNames = ({ workspace }: Layout) => namesIn(join(workspace, 'temp'));
export const stagedNames = ({ staging }: Layout) => namesIn(staging);

/** How many records each of the browser's stores for unsent work holds. */
export function unsentRecords(page: Page) {
  return page.evaluate(async () => {
    const settled = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    const database = await settled(indexedDB.open('holdall'));
    const counts: Record<string, number> = {};
    for (const name of ['chips', 'uploads', 'chunks', 'cancels', 'outbox']) {
      counts[name] = await settled(database.transaction(name).objectStore(name).count());
    }
    database.close();
    return counts;
  });
}

export const NOTHING_UNSENT = { chips: 0, uploads: 0, chunks: 0, cancels: 0, outbox: 0 };

/** Attaches files from disk, which the browser then reads as it would a person's. */
export function pick(page: Page, ...paths: string[]) {
  return page.getByTestId('attach-input').setInputFiles(paths);
}

/** Waits for the page's one chip. Its file must then be whole, and the only thing on the server. */
export async function expectArrived(page: Page, server: ServerProcess, path: string, hash: string) {
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done', { timeout: 60_000 });
  expect(uploadedNames(server.layout)).toEqual([basename(path)]);
  expect(await sha256Of(server.pathOf(`temp/${basename(path)}`))).toBe(hash);
  expect(stagedNames(server.layout)).toEqual([]);
}
