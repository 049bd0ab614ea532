import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Link, type LinkShape } from '../support/link';
import { startServer, type ServerOptions } from '../support/server';

/** What one benchmark has opened. All of it is closed, in reverse, however the benchmark ends. */
export class Scope {
  readonly #closers: (() => unknown)[] = [];

  static async run<T>(work: (scope: Scope) => Promise<T>) {
    const scope = new Scope();
    try {
      return await work(scope);
    } finally {
      for (const close of scope.#closers.reverse()) await close();
    }
  }

  defer(close: () => unknown) {
    this.#closers.push(close);
  }

  folder() {
    const folder = mkdtempSync(join(tmpdir(), 'holdall-bench-'));
    this.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
    return folder;
  }

  async server(options?: ServerOptions) {
    const server = await startServer(options);
    this.defer(() => server.dispose());
    return server;
  }

  /** Without a shape there is no proxy, which would take its share of the processor. */
  async route(port: number, shape?: LinkShape) {
    const link = shape && (await Link.open(port, shape));
    if (link) this.defer(() => link.close());
    return { link, url: link?.url ?? `http://127.0.0.1:${port}` };
  }
}
