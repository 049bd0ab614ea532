import { expect, type Page } from '@playwright/test';
import type { Reachability } from '../../src/lib/sync/view';

export interface SharedFile {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

export function textFile(name: string, text: string): SharedFile {
  return { name, mimeType: 'text/plain', buffer: Buffer.from(text) };
}

/** Resolves once the whole app is cached and the service worker has taken the page over. */
export async function waitUntilCached(page: Page) {
  await page.waitForFunction(
    () => navigator.serviceWorker.controller?.state === 'activated',
    null,
    {
      timeout: 60_000,
    },
  );
}

/** Returns a way to fire a Background Sync at the app's service worker, as the browser would. */
export async function watchBackgroundSync(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  const registered = new Promise<{ registrationId: string; scopeURL: string }>((resolve) => {
    devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => {
      if (first) resolve(first);
    });
  });
  await devtools.send('ServiceWorker.enable');
  const { registrationId, scopeURL } = await registered;
  const { origin } = new URL(scopeURL);
  return (tag: string) =>
    devtools.send('ServiceWorker.dispatchSyncEvent', {
      origin,
      registrationId,
      tag,
      lastChance: false,
    });
}

/** Headless Chromium shows every tab, so the page has to be told. */
export function setVisibility(page: Page, state: DocumentVisibilityState) {
  return page.evaluate((value) => {
    Object.defineProperties(document, {
      visibilityState: { value, configurable: true },
      hidden: { value: value === 'hidden', configurable: true },
    });
    document.dispatchEvent(new Event('visibilitychange'));
  }, state);
}

export async function expectStatus(page: Page, reachability: Reachability) {
  await expect(page.getByTestId('status')).toHaveAttribute('data-state', reachability);
}

/** Posts to the share target as a phone's share sheet does: a navigation from outside the app. */
export async function share(
  page: Page,
  appUrl: string,
  { files = [], ...fields }: { title?: string; text?: string; url?: string; files?: SharedFile[] },
) {
  await page.goto('about:blank');
  await page.setContent(`
    <form action="${appUrl}/share" method="post" enctype="multipart/form-data">
      ${Object.keys(fields)
        .map((name) => `<textarea name="${name}"></textarea>`)
        .join('')}
      ${files.length > 0 ? '<input type="file" name="files" multiple>' : ''}
      <button>Share</button>
    </form>`);
  for (const [name, value] of Object.entries(fields)) await page.fill(`[name=${name}]`, value);
  if (files.length > 0) await page.setInputFiles('[name=files]', files);
  await page.getByRole('button', { name: 'Share' }).click();
  await page.waitForURL(({ origin }) => origin === appUrl);
}

export async function openSettings(page: Page, tab: string) {
  const dialog = page.getByRole('dialog', { name: 'Settings' });
  const toggle = page.getByRole('button', { name: /^(Show|Hide) conversations$/ });
  if ((await toggle.getAttribute('aria-label'))?.startsWith('Show')) await toggle.click();
  await page.getByRole('navigation').getByRole('button', { name: 'Settings' }).click();
  await dialog.getByRole('tab', { name: tab, exact: true }).click();
  return dialog.getByRole('tabpanel');
}
