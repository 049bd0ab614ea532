import { once } from 'node:events';
import puppeteer, { type Browser, type ElementHandle, type Page } from 'puppeteer-core';
import { findFirefox } from '../../scripts/programs.js';

/** Firefox over WebDriver BiDi, with its storage in `folder`. It can be killed and opened again. */
export class Firefox {
  #browser?: Browser;
  page!: Page;

  constructor(private readonly folder: string) {}

  async open(url: string) {
    this.#browser ??= await puppeteer.launch({
      browser: 'firefox',
      executablePath: findFirefox(),
      userDataDir: this.folder,
      networkEnabled: false,
      timeout: 120_000,
    });
    this.page = await this.#browser.newPage();
    this.page.setDefaultTimeout(120_000);
    await this.page.goto(url);
    await this.sees('[data-testid="composer"]');
  }

  /** SIGKILL to the browser and all of its processes. */
  async kill() {
    const child = this.#browser?.process();
    this.#browser = undefined;
    if (!child) return;
    process.kill(-child.pid!, 'SIGKILL');
    await once(child, 'exit');
  }

  sees(selector: string) {
    return this.page.waitForSelector(selector);
  }

  click(selector: string) {
    return this.page.click(selector);
  }

  type(selector: string, text: string) {
    return this.page.type(selector, text);
  }

  evaluate(work: () => unknown) {
    return this.page.evaluate(work);
  }

  async pick(path: string, input = '[data-testid="attach-input"]') {
    await ((await this.sees(input)) as ElementHandle<HTMLInputElement>).uploadFile(path);
  }
}
