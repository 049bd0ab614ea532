import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import type { Link, LinkShape } from '../support/link';
import type { ServerOptions, ServerProcess } from '../support/server';
import { unsentRecords } from '../support/uploads';
import { BrowserTab } from './browser';
import { assertSameContents, settle, type Contender } from './contender';
import type { Scope } from './scope';

/** The built app in Chromium, signed in to the built server. */
export class Holdall implements Contender {
  private constructor(
    readonly server: ServerProcess,
    readonly tab: BrowserTab,
    readonly link?: Link,
  ) {}

  static async open(scope: Scope, shape?: LinkShape, options?: ServerOptions) {
    const server = await scope.server(options);
    const { link, url } = await scope.route(server.port, shape);
    const tab = await BrowserTab.open(scope);
    await tab.page.goto(`${url}/#token=${server.token}`);
    await tab.page.waitForSelector('[data-testid="composer"]');
    // The first visit downloads the whole app for offline use, over the same link.
    await tab.page.evaluate(async () => void (await navigator.serviceWorker.ready));
    return new Holdall(server, tab, link);
  }

  async upload(paths: string[]) {
    await settle();
    const elapsed = await this.tab.timeUpload(paths);
    await this.check(paths);
    return elapsed;
  }

  /** Compares what arrived, and waits until the browser has dropped its chip and its copy. */
  async check(paths: string[]) {
    const arrived = paths.map((path) => this.server.pathOf(`temp/${basename(path)}`));
    await assertSameContents(arrived, paths);
    await this.tab.page.click('[data-testid="chip-remove"]');
    while (Object.values(await unsentRecords(this.tab.page)).some(Boolean)) await settle();
  }

  async clear() {
    rmSync(this.server.pathOf('temp'), { recursive: true, force: true });
    await this.server.json('POST', '/api/hash-index/rebuild');
  }
}
