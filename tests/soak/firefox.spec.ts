import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';
import { test as base, expect } from '../support/chat-fixtures';
import { sha256Of, stagedNames, uploadedNames, writeRandomFile } from '../support/uploads';
import { Firefox } from './firefox';

const test = base.extend<{ firefox: Firefox }>({
  firefox: async ({ scratch, server, link }, use) => {
    mkdirSync(join(scratch, 'profile'));
    const firefox = new Firefox(join(scratch, 'profile'));
    await firefox.open(`${link.url}/#token=${server.token}`);
    await use(firefox);
    await firefox.kill();
  },
});

test('U2 U3 C1 Firefox saves a file, is killed, opens offline, resumes and gets its answer', async ({
  firefox,
  server,
  link,
  model,
  scratch,
}) => {
  const size = 64 * MiB;
  const original = writeRandomFile(scratch, 'export.bin', size);
  const hash = await sha256Of(original);
  await firefox.page.evaluate(async () => void (await navigator.serviceWorker.ready));
  const stalled = link.stallAfter(size / 2);
  await firefox.pick(original);
  await stalled;
  await firefox.sees('[data-testid="chip"][data-saved="true"]');

  await firefox.kill();
  rmSync(original);
  link.refuse();
  await firefox.open(link.url);
  await firefox.sees('[data-testid="chip"][data-state="queued"][data-saved="true"]');
  await firefox.page.type('[data-testid="composer"]', 'Is it whole?');
  await firefox.page.click('[data-testid="send-when-ready"]');
  await firefox.sees('[data-testid="pending-chip"]');
  link.resetCounts();
  link.restore();

  await firefox.sees('[data-role="assistant"][data-state="done"]');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual([
    expect.stringContaining('temp/export.bin'),
  ]);
  expect(uploadedNames(server.layout)).toEqual(['export.bin']);
  expect(await sha256Of(server.pathOf('temp/export.bin'))).toBe(hash);
  expect(stagedNames(server.layout)).toEqual([]);
  expect(link.bytesUp).toBeLessThan(size / 2 + 4 * MiB);
});

test('in Firefox a stored slice of a file outlives the file', async ({
  firefox,
  link,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'photo.bin', 8 * MiB);
  const expected = [...readFileSync(original).subarray(8 * MiB - 16)];
  /** Stores the second half of the picked file, if there is one, and gives the stored last bytes. */
  const useStore = () =>
    firefox.page.evaluate(async () => {
      const opening = indexedDB.open('experiment');
      opening.onupgradeneeded = () => opening.result.createObjectStore('blobs');
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const transaction = opening.result.transaction('blobs', 'readwrite');
      const file = document.querySelector<HTMLInputElement>('#experiment')?.files![0];
      if (file) transaction.objectStore('blobs').put(file.slice(file.size / 2), 'half');
      const stored = transaction.objectStore('blobs').get('half');
      await new Promise((resolve) => (transaction.oncomplete = resolve));
      return [...new Uint8Array(await stored.result.slice(-16).arrayBuffer())];
    });
  await firefox.page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<input type="file" id="experiment">'),
  );
  await firefox.pick(original, '#experiment');
  await useStore();

  await firefox.kill();
  rmSync(original);
  await firefox.open(link.url);

  expect(await useStore()).toEqual(expected);
});
