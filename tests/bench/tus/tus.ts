import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Link, LinkShape } from '../../support/link';
import { BrowserTab } from '../browser';
import { assertSameContents, settle, type Contender } from '../contender';
import type { Scope } from '../scope';

/** tus-js-client in Chromium, with @tus/server. It neither hashes, syncs nor keeps a copy. */
export class Tus implements Contender {
  private constructor(
    private readonly folder: string,
    private readonly tab: BrowserTab,
    readonly link?: Link,
  ) {}

  /** `createFirst` is for a link that is cut: bytes sent with the creation cannot be resumed. */
  static async open(scope: Scope, shape?: LinkShape, { createFirst = false } = {}) {
    const folder = scope.folder();
    const server = fork(new URL('server.ts', import.meta.url), [folder]);
    scope.defer(() => server.kill());
    const [port] = await once(server, 'message');
    const { link, url } = await scope.route(port, shape);
    const tab = await BrowserTab.open(scope);
    await tab.page.goto(createFirst ? `${url}/#create-first` : url);
    return new Tus(folder, tab, link);
  }

  async upload(paths: string[]) {
    await this.clear();
    await settle();
    const elapsed = await this.tab.timeUpload(paths);
    const arrived = this.#stored().filter((path) => !path.endsWith('.json'));
    await assertSameContents(arrived, paths);
    return elapsed;
  }

  async clear() {
    for (const path of this.#stored()) rmSync(path);
  }

  #stored() {
    return readdirSync(this.folder).map((name) => join(this.folder, name));
  }
}
