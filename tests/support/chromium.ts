import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type BrowserContext, type BrowserContextOptions } from '@playwright/test';
import { findChromium, findProgram } from '../../scripts/programs.js';
import type { ServerProcess } from './server';

const DISABLED_FEATURES = [
  // The address bar's pop-ups are pages of their own, and cost each new window a second or two.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // This list replaces Playwright's, so it repeats what keeps the browser to the tests' own servers
  'AimEnabled',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PreconnectToSearch',
  // and what keeps navigation predictable.
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'PaintHolding',
];

/** With no Chromium on PATH, Playwright falls back on the one that it downloads. */
export const LAUNCH_OPTIONS = {
  executablePath: findChromium(),
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    `--disable-features=${DISABLED_FEATURES.join()}`,
    // A name that is not a secure context, for acting out plain HTTP from another machine.
    '--host-resolver-rules=MAP holdall.test 127.0.0.1',
  ],
};

/**
 * Chromium without its windows' frames opens a page for two thirds of the work. Notifications,
 * installing and a profile on disk need the whole browser.
 */
export const LIGHT_LAUNCH_OPTIONS = {
  ...LAUNCH_OPTIONS,
  executablePath: findProgram('chromium-headless-shell') ?? LAUNCH_OPTIONS.executablePath,
};

export const DESKTOP = { viewport: { width: 1440, height: 900 } };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** For a story that is told at both sizes. The larger one is left to the soak. */
export const SCREENS = [
  { screen: 'desktop', device: DESKTOP, tag: ['@soak'] },
  { screen: 'phone', device: PHONE, tag: [] },
];

/** Makes the context a device of its own. The cookie holds for every port, so for a link too. */
export async function signIn(context: BrowserContext, server: ServerProcess) {
  const response = await context.request.post(`${server.url}/api/session`, {
    data: { code: server.token },
  });
  if (!response.ok()) throw new Error(`Could not sign in: ${await response.text()}`);
}

/** A Chromium with its storage on disk, which can be killed and opened again. */
export class Profile {
  readonly folder = mkdtempSync(join(tmpdir(), 'holdall-profile-'));
  #cookies: Awaited<ReturnType<BrowserContext['cookies']>> | undefined;
  #running: { context: BrowserContext; pid: number } | undefined;

  constructor(
    private readonly server: ServerProcess,
    private readonly options: BrowserContextOptions = {},
    private readonly onLaunch?: (context: BrowserContext) => void,
  ) {}

  get context() {
    if (!this.#running) throw new Error('The profile is not open');
    return this.#running.context;
  }

  /** Opens a signed-in tab at `url`, and starts the browser first if it is not running. */
  async open(url = this.server.url) {
    if (!this.#running) await this.#launch();
    const page = await this.context.newPage();
    await page.goto(url);
    return page;
  }

  /** SIGKILL to the browser and all of its processes. */
  async kill() {
    if (!this.#running) return;
    const { context, pid } = this.#running;
    this.#running = undefined;
    const closed = new Promise((resolve) => context.once('close', resolve));
    process.kill(-pid, 'SIGKILL');
    await closed;
  }

  async close() {
    await this.#running?.context.close();
    this.#running = undefined;
  }

  async dispose() {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async #launch() {
    const context = await chromium.launchPersistentContext(this.folder, {
      ...LAUNCH_OPTIONS,
      ...DESKTOP,
      baseURL: this.server.url,
      ...this.options,
    });
    const session = await context.browser()!.newBrowserCDPSession();
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    this.#running = { context, pid: processInfo.find(({ type }) => type === 'browser')!.id };
    this.onLaunch?.(context);
    // Chromium writes cookies out only every 30 s, so a kill soon after signing in forgets them.
    if (this.#cookies) await context.addCookies(this.#cookies);
    else await signIn(context, this.server);
    this.#cookies = await context.cookies();
  }
}
