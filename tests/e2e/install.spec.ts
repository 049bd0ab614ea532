import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { devices } from '@playwright/test';
import sharp from 'sharp';
import { MiB } from '#protocol/limits';
import { DRAIN_TAG } from '../../src/lib/pwa/worker-messages';
import { expect, test } from '../support/chat-fixtures';
import { LAUNCH_OPTIONS } from '../support/chromium';
import { MOST_FIRST_SCREEN_BYTES, weighFirstScreen } from '../support/first-screen';
import {
  expectStatus,
  openSettings,
  textFile,
  waitUntilCached,
  watchBackgroundSync,
} from '../support/pwa';
import { copyBuild, REPOSITORY } from '../support/server';

test.use({ serviceWorkers: 'allow', launchOptions: LAUNCH_OPTIONS });

/** Makes a copy of the built app pass for a newer one, whose page has a `meta` of this name. */
function release(appFolder: string, name: string) {
  const edit = (file: string, change: (text: string) => string) =>
    writeFileSync(join(appFolder, file), change(readFileSync(join(appFolder, file), 'utf8')));
  const { version } = JSON.parse(readFileSync(join(appFolder, '_app/version.json'), 'utf8'));
  edit('service-worker.js', (code) => code.replaceAll(version, `${version}-${name}`));
  edit('index.html', (html) => html.replace('<title>', `<meta name="${name}"><title>`));
}

test('Chromium finds the app installable, and all but the heavy viewers is cached', async ({
  profile,
  server,
}) => {
  const page = await profile.open();
  await waitUntilCached(page);
  const devtools = await profile.context.newCDPSession(page);
  expect((await devtools.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);
  const { errors, data = '' } = await devtools.send('Page.getAppManifest');
  expect(errors).toEqual([]);
  await expect(page.getByRole('button', { name: 'Install' })).toBeVisible();

  const { icons, screenshots } = JSON.parse(data);
  for (const { src, sizes } of [...icons, ...screenshots]) {
    const { width, height } = await sharp(await (await server.fetch(src)).arrayBuffer()).metadata();
    expect(`${width}x${height}`, src).toBe(sizes);
  }

  const app = join(REPOSITORY, 'dist/app');
  const built = readdirSync(join(app, '_app/immutable'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.gz'))
    .map((entry) => `/${relative(app, join(entry.parentPath, entry.name))}`);
  const missing = await page.evaluate(async (paths) => {
    const cached = await Promise.all(paths.map((path) => caches.match(path)));
    return paths.filter((_, index) => !cached[index]);
  }, built);
  expect(missing).toEqual(built.filter((path) => path.includes('/on-demand/')));
  expect(missing.join()).toMatch(/(?=.*pdf\.worker)(?=.*mermaid)(?=.*KaTeX)/);

  const asset = await page.evaluate(() =>
    fetch('/_app/immutable/gone.js').then(({ status }) => status),
  );
  expect(asset).toBe(404);
  expect(await (await page.goto('/api/health'))?.json()).toMatchObject({ status: 'ok' });
});

test('U2 U3 an upgrade mid-upload waits for consent, and loses neither draft nor file', async ({
  page,
  server,
  link,
}, testInfo) => {
  const { command, appFolder } = copyBuild(testInfo.outputPath());
  const newRelease = page.locator('meta[name=release]');
  await server.restart({ command });
  await page.goto(link.url);
  await waitUntilCached(page);

  const buffer = randomBytes(24 * MiB);
  await page.getByTestId('composer').fill('Half a thought');
  const stalled = link.stallAfter(6 * MiB);
  await page.getByTestId('attach-input').setInputFiles({ ...textFile('scan.bin', ''), buffer });
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');

  await server.stop();
  release(appFolder, 'release');
  link.cut();
  // Slow enough that the upload is still under way when the update is accepted.
  link.shape({ bitsPerSecond: 1_000_000 });
  link.restore();
  await server.start();

  const update = page.getByRole('button', { name: 'Update' });
  await expect(update).toBeVisible({ timeout: 60_000 });
  await page.reload();
  await expect(update).toBeVisible();
  await expect(newRelease).toHaveCount(0);
  // The older worker is at work, on the queue and on the page's requests, when it is told to go.
  const fireSync = await watchBackgroundSync(page);
  await fireSync(DRAIN_TAG);
  await update.evaluate((button) => {
    button.addEventListener('click', async () => {
      for (let left = 30; left > 0; left--) {
        await fetch('/manifest.webmanifest');
        await new Promise((resolve) => setTimeout(resolve, 15));
      }
    });
  });
  await update.click();
  await expect(newRelease).toHaveCount(1);
  await expect(page.getByTestId('composer')).toHaveValue('Half a thought');
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', /queued|uploading/);

  link.shape({});
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done');
  expect(readdirSync(server.pathOf('temp'))).toEqual(['scan.bin']);
  expect(readFileSync(server.pathOf('temp/scan.bin')).equals(buffer)).toBe(true);
});

test('an update that is put off until after the next one brings the newest @soak', async ({
  page,
  server,
}, testInfo) => {
  const { command, appFolder } = copyBuild(testInfo.outputPath());
  await server.restart({ command });
  await page.goto('/');
  await waitUntilCached(page);

  for (const name of ['second', 'third']) {
    await server.stop();
    release(appFolder, name);
    const waiting = await page.evaluateHandle(async () => {
      const registration = await navigator.serviceWorker.ready;
      return { registration, before: registration.waiting };
    });
    await server.start();
    await expect
      .poll(() => waiting.evaluate((w) => ![null, w.before].includes(w.registration.waiting)), {
        timeout: 60_000,
      })
      .toBe(true);
  }
  await page.getByRole('button', { name: 'Update' }).click();
  await expect(page.locator('meta[name=third]')).toHaveCount(1);
});

test.describe('with no service worker', () => {
  test.use({ serviceWorkers: 'block' });

  test('the first screen takes under 200 KB of gzipped JavaScript', async ({ page }) => {
    const { scripts, bytes } = await weighFirstScreen(page, '/');

    expect(scripts.join(), 'the sync worker is counted').toContain('/workers/');
    expect(bytes).toBeLessThan(MOST_FIRST_SCREEN_BYTES);
  });

  test("the Install button shows the browser's offer", async ({ page }) => {
    await page.goto('/?settings=device');
    const panel = page.getByRole('tabpanel');
    await expect(panel).toContainText('Not offered');
    // Chromium makes no offer to a private window, nor shows its dialog when headless.
    await page.evaluate(() => {
      const prompt = async () => dispatchEvent(new Event('appinstalled'));
      dispatchEvent(Object.assign(new Event('beforeinstallprompt'), { prompt }));
    });
    await panel.getByRole('button', { name: 'Install' }).click();
    await expect(panel).toContainText('Holdall is installed');
  });

  test('an iPhone is told how to add the app', async ({ openDevice, server }) => {
    const { userAgent, viewport } = devices['iPhone 15'];
    const page = await openDevice(server.url, {
      userAgent,
      viewport,
      hasTouch: true,
      serviceWorkers: 'block',
    });
    await expect(await openSettings(page, 'This device')).toContainText('Add to Home Screen');
  });

  test('storage is asked to persist, and a long upload keeps the screen on', async ({
    page,
    link,
  }) => {
    const calls: string[] = [];
    await page.exposeFunction('note', (call: string) => calls.push(call));
    await page.addInitScript(`
      navigator.storage.persist = () => note('persist');
      navigator.wakeLock.request = async (type) => (note('lock ' + type), { release: () => note('release') });
    `);
    await page.goto(link.url);
    await expectStatus(page, 'online');
    link.shape({ bitsPerSecond: 500_000 });
    await page
      .getByTestId('attach-input')
      .setInputFiles({ ...textFile('scan.bin', ''), buffer: randomBytes(8 * MiB) });
    await expect.poll(() => calls).toEqual(['persist', 'lock screen']);
    await expect(page.getByTestId('chip')).toContainText(
      /\d+% of 8\.4 MB · .+B\/s · .+ left · saved/,
    );
    link.shape({});
    await expect.poll(() => calls).toEqual(['persist', 'lock screen', 'release']);
  });
});
