import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MiB } from '#protocol/limits';
import { test as base, expect } from '../support/chat-fixtures';
import { sha256Of, stagedNames, uploadedNames, writeRandomFile } from '../support/uploads';
import { Firefox } from './firefox';
import { WebKit } from './webkit';

type Opener = <T extends Firefox | WebKit>(Engine: new (folder: string) => T) => Promise<T>;

const test = base.extend<{ browserOf: Opener }>({
  browserOf: async ({ scratch, server, link }, use) => {
    const opened: (Firefox | WebKit)[] = [];
    await use(async (Engine) => {
      const browser = new Engine(mkdtempSync(join(scratch, 'profile-')));
      opened.push(browser);
      await browser.open(`${link.url}/#token=${server.token}`);
      return browser;
    });
    for (const browser of opened) await browser.kill();
  },
});

for (const [name, Engine] of Object.entries({ Firefox, WebKit })) {
  test(`U2 U3 C1 ${name} saves a file, is killed, opens offline, resumes and gets its answer`, async ({
    browserOf,
    server,
    link,
    model,
    scratch,
  }) => {
    const browser = await browserOf(Engine);
    const size = 64 * MiB;
    const original = writeRandomFile(scratch, 'export.bin', size);
    const hash = await sha256Of(original);
    await browser.evaluate(async () => void (await navigator.serviceWorker.ready));
    const stalled = link.stallAfter(size / 2);
    await browser.pick(original);
    await stalled;
    await browser.sees('[data-testid="chip"][data-saved="true"]');

    await browser.kill();
    rmSync(original);
    link.refuse();
    await browser.open(link.url);
    await browser.sees('[data-testid="chip"][data-state="queued"][data-saved="true"]');
    await browser.type('[data-testid="composer"]', 'Is it whole?');
    await browser.click('[data-testid="send-when-ready"]');
    await browser.sees('[data-testid="pending-chip"]');
    link.resetCounts();
    link.restore();

    await browser.sees('[data-role="assistant"][data-state="done"]');
    expect(model.requests.map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining('temp/export.bin'),
    ]);
    expect(uploadedNames(server.layout)).toEqual(['export.bin']);
    expect(await sha256Of(server.pathOf('temp/export.bin'))).toBe(hash);
    expect(stagedNames(server.layout)).toEqual([]);
    expect(link.bytesUp).toBeLessThan(size / 2 + 4 * MiB);
  });
}

test('in Firefox a stored slice of a file outlives the file', async ({
  browserOf,
  link,
  scratch,
}) => {
  const firefox = await browserOf(Firefox);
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
