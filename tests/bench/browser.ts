import { chromium } from '@playwright/test';
import puppeteer, { type ElementHandle, type Page } from 'puppeteer-core';
import { LAUNCH_OPTIONS } from '../support/chromium';
import type { Scope } from './scope';

const PATIENCE_MS = 20 * 60_000;

/** Chromium with its storage on disk. Playwright would watch every frame, and slow sockets 3×. */
export class BrowserTab {
  private constructor(readonly page: Page) {}

  static async open(scope: Scope) {
    const browser = await puppeteer.launch({
      executablePath: LAUNCH_OPTIONS.executablePath ?? chromium.executablePath(),
      args: [...LAUNCH_OPTIONS.args, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
      userDataDir: scope.folder(),
      defaultViewport: { width: 1440, height: 900 },
      networkEnabled: false,
      protocolTimeout: PATIENCE_MS,
    });
    scope.defer(() => browser.close());
    const [page] = await browser.pages();
    page!.setDefaultTimeout(PATIENCE_MS);
    // tsx wraps named functions in this helper, also those that are sent to the page.
    await page!.evaluateOnNewDocument('globalThis.__name = (named) => named');
    return new BrowserTab(page!);
  }

  get pid() {
    return this.page.browser().process()!.pid!;
  }

  version() {
    return this.page.browser().version();
  }

  async pick(paths: string[]) {
    const input = await this.page.$('[data-testid="attach-input"]');
    await (input as ElementHandle<HTMLInputElement>).uploadFile(...paths);
  }

  /** By the page's own clock: from the `event` that `act` causes until `selector` matches. */
  async time(event: 'change' | 'click', act: () => Promise<unknown>, selector: string) {
    const stopwatch = await this.page.evaluateHandle(
      (event, selector) => {
        let start = NaN;
        addEventListener(event, () => (start = performance.now()), { capture: true, once: true });
        const elapsed = new Promise<number>((resolve, reject) => {
          const observer = new MutationObserver(() => {
            const failure = document.querySelector('[data-state="error"]');
            if (!failure && !document.querySelector(selector)) return;
            observer.disconnect();
            if (failure) reject(new Error(failure.textContent));
            else resolve(performance.now() - start);
          });
          observer.observe(document, { subtree: true, childList: true, attributes: true });
        });
        return { elapsed };
      },
      event,
      selector,
    );
    await act();
    return stopwatch.evaluate(({ elapsed }) => elapsed);
  }

  /** From picking the files, which must make one chip, until the last is complete. */
  timeUpload(paths: string[]) {
    return this.time('change', () => this.pick(paths), '[data-testid="chip"][data-state="done"]');
  }
}
