import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { freePort } from '../../scripts/free-port.js';

const WINDOW = join(import.meta.dirname, 'webkit-window.py');

/** WebKitGTK over WebDriver, with its storage in `folder`. It can be killed and opened again. */
export class WebKit {
  /** What the page has written to its console. */
  output = '';
  #screen?: ChildProcess;
  #driver?: ChildProcess;
  #url = '';

  constructor(private readonly folder: string) {}

  async open(url: string) {
    if (!this.#driver) await this.#launch();
    await this.#call('/url', { url });
    await this.sees('[data-testid="composer"]');
  }

  /** SIGKILL to the browser and all of its processes. */
  async kill() {
    const [driver, screen] = [this.#driver, this.#screen];
    this.#driver = this.#screen = undefined;
    if (driver) process.kill(-driver.pid!, 'SIGKILL');
    screen?.kill();
    await Promise.all([driver, screen].map((child) => child && once(child, 'exit')));
  }

  async sees(selector: string) {
    const found = await this.#call('/element', { using: 'css selector', value: selector }).catch(
      async () => {
        const text = await this.evaluate(() => document.body.innerText);
        throw new Error(`No ${selector} in:\n${text}\n${this.output}`);
      },
    );
    return `/element/${Object.values(found)[0]}`;
  }

  async click(selector: string) {
    await this.#call(`${await this.sees(selector)}/click`, {});
  }

  async type(selector: string, text: string) {
    await this.#call(`${await this.sees(selector)}/value`, { text });
  }

  pick(path: string) {
    return this.type('[data-testid="attach-input"]', path);
  }

  evaluate(work: () => unknown) {
    return this.#call('/execute/sync', { script: `return (${work})()`, args: [] });
  }

  async #launch() {
    this.#screen = spawn('Xvfb', ['-displayfd', '1'], { stdio: ['ignore', 'pipe', 'ignore'] });
    const display = String(await once(this.#screen.stdout!, 'data')).trim();
    const port = await freePort();
    this.#driver = spawn('WebKitWebDriver', [`--port=${port}`], {
      detached: true,
      env: { ...process.env, DISPLAY: `:${display}`, HOME: this.folder },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    this.#driver.stdout!.on('data', (text) => (this.output += text));
    this.#url = `http://127.0.0.1:${port}`;
    await expect(() => fetch(`${this.#url}/status`)).toPass();
    const alwaysMatch = {
      'webkitgtk:browserOptions': { binary: '/usr/bin/python3', args: [WINDOW, this.folder] },
      timeouts: { implicit: 60_000 },
    };
    const { sessionId } = await this.#call('/session', { capabilities: { alwaysMatch } });
    this.#url += `/session/${sessionId}`;
  }

  async #call(path: string, body: object) {
    const response = await fetch(this.#url + path, { method: 'POST', body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}. ${value.message}`);
    return value;
  }
}
