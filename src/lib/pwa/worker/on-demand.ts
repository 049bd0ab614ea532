const CACHE = 'holdall-on-demand';

/** Where the build puts the heavy viewers. See `vite.config.ts`. */
export function isOnDemand(path: string): boolean {
  return path.includes('/on-demand/');
}

/** The heavy viewers' files, each kept from its first use. */
export class OnDemandCache {
  constructor(private readonly paths: string[]) {}

  /** What was used before an update must still work offline after it. */
  async install(): Promise<void> {
    const cache = await caches.open(CACHE);
    const held = (await cache.keys()).map(pathOf);
    const used = new Set(held.map(withoutHash));
    const changed = this.paths.filter(
      (path) => used.has(withoutHash(path)) && !held.includes(path),
    );
    await cache.addAll(changed);
  }

  async removeOlderVersions(): Promise<void> {
    const cache = await caches.open(CACHE);
    const older = (await cache.keys()).filter((request) => !this.paths.includes(pathOf(request)));
    await Promise.all(older.map((request) => cache.delete(request)));
  }

  async respond(event: FetchEvent): Promise<Response> {
    const path = pathOf(event.request);
    const cache = await caches.open(CACHE).catch(() => undefined);
    const cached = await cache?.match(path, { ignoreVary: true });
    if (cached) return cached;
    const response = await fetch(event.request);
    // A full cache must not cost the page its file.
    if (cache && response.ok) event.waitUntil(cache.put(path, response.clone()).catch(() => {}));
    return response;
  }
}

function pathOf({ url }: Request): string {
  return new URL(url).pathname;
}

function withoutHash(path: string): string {
  return path.replace(/\.[\w-]+(?=\.\w+$)/, '');
}
