import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  test as base,
  expect,
  type BrowserContext,
  type BrowserContextOptions,
  type Page,
} from '@playwright/test';
import { Profile, signIn } from './chromium';
import { Link } from './link';
import { ServerProcess, type ServerOptions } from './server';

export { expect };
export { DESKTOP, PHONE } from './chromium';

interface Fixtures {
  /** Option: how `server` is started. */
  serverOptions: ServerOptions;
  /** Option: whether `page` starts with a device cookie. */
  signedIn: boolean;
  server: ServerProcess;
  /** A proxy to `server`. Open `link.url` to go through it. */
  link: Link;
  profile: Profile;
  /** An empty folder, removed after the test. */
  scratch: string;
  /** Opens the app in another signed-in browser, which shares nothing with `page`. */
  openDevice: (url?: string, options?: BrowserContextOptions) => Promise<Page>;
  /** Uncaught errors and policy violations. Any still listed at the end fail the test. */
  pageProblems: string[];
}

function watch(context: BrowserContext, problems: string[]) {
  context.on('weberror', (event) => problems.push(event.error().stack ?? event.error().message));
  context.on('console', (message) => {
    if (/Content.Security.Policy/i.test(message.text())) problems.push(message.text());
  });
}

/** With no GPU, drawing a spinner's frames takes much of a core. All other motion stays. */
function stillSpinners(context: BrowserContext) {
  return context.addInitScript(() =>
    addEventListener('animationstart', () => {
      for (const animation of document.getAnimations()) {
        if (animation.effect?.getTiming().iterations === Infinity) animation.pause();
      }
    }),
  );
}

export const test = base.extend<Fixtures>({
  serverOptions: [{}, { option: true }],
  signedIn: [true, { option: true }],

  server: async ({ serverOptions }, use, testInfo) => {
    const server = new ServerProcess(serverOptions);
    await use(await server.start());
    await server.dispose();
    if (testInfo.status !== testInfo.expectedStatus) {
      await testInfo.attach('server output', { body: server.output });
    }
  },

  baseURL: ({ server }, use) => use(server.url),

  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  pageProblems: async ({}, use) => {
    const problems: string[] = [];
    await use(problems);
    expect(problems, 'errors and policy violations in the page').toEqual([]);
  },

  context: async ({ context, server, signedIn, pageProblems }, use) => {
    watch(context, pageProblems);
    await stillSpinners(context);
    if (signedIn) await signIn(context, server);
    await use(context);
  },

  link: async ({ server }, use) => {
    const link = await Link.open(server.port);
    await use(link);
    await link.close();
  },

  profile: async ({ server, pageProblems, viewport, hasTouch, isMobile, serviceWorkers }, use) => {
    const options = { viewport, hasTouch, isMobile, serviceWorkers };
    const profile = new Profile(server, options, (context) => watch(context, pageProblems));
    await use(profile);
    await profile.dispose();
  },

  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  scratch: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'holdall-files-'));
    await use(folder);
    rmSync(folder, { recursive: true, force: true });
  },

  openDevice: async ({ browser, server, pageProblems }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async (url = server.url, options = {}) => {
      const context = await browser.newContext(options);
      contexts.push(context);
      watch(context, pageProblems);
      await stillSpinners(context);
      await signIn(context, server);
      const page = await context.newPage();
      await page.goto(url);
      return page;
    });
    for (const context of contexts) await context.close();
  },
});
