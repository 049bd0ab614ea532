import { PrecacheController, type PrecacheEntry } from 'workbox-precaching';

const SHELL = '/';
/** Of a browser's six connections to a server, this leaves two for the open app. */
const FETCHED_AT_ONCE = 4;
const SERVER_PATHS = /^\/(api|mcp)(\/|$)/;

export interface AppFiles {
  /** Built files, whose names change with their content. */
  build: string[];
  /** Files from static/. */
  files: string[];
  version: string;
}

/** Holds one whole version of the app, on-demand parts included, so that it opens with no server. */
export class Precache {
  readonly #controller = new PrecacheController();
  readonly #entries: PrecacheEntry[];

  constructor({ build, files, version }: AppFiles) {
    // Only the browser's install dialog shows the screenshots.
    const needed = files.filter((path) => !path.startsWith('/screenshots/'));
    this.#entries = [
      ...build.map((url) => ({ url, revision: null })),
      ...[SHELL, ...needed].map((url) => ({ url, revision: version })),
    ];
    this.#controller.addToCacheList(this.#entries);
  }

  /** A controller fetches one file at a time, which is hundreds of round trips, so several share the list. */
  install(event: ExtendableEvent): Promise<unknown> {
    const installs = Array.from({ length: FETCHED_AT_ONCE }, (_, turn) => {
      const controller = new PrecacheController();
      controller.addToCacheList(
        this.#entries.filter((_, index) => index % FETCHED_AT_ONCE === turn),
      );
      return controller.install(event);
    });
    return Promise.all(installs);
  }

  removeOlderVersions(event: ExtendableEvent): Promise<unknown> {
    return this.#controller.activate(event);
  }

  /** Nothing where the request is not for the app itself, so the browser handles it as usual. */
  respond(request: Request): Promise<Response> | undefined {
    const { origin, pathname } = new URL(request.url);
    if (request.method !== 'GET' || origin !== location.origin) return undefined;
    if (this.#controller.getCacheKeyForURL(pathname)) return this.#cached(pathname, request);
    const isPage = request.mode === 'navigate' && !SERVER_PATHS.test(pathname);
    return isPage ? this.#cached(SHELL, request) : undefined;
  }

  /** The browser may have evicted the cache and kept the worker. */
  async #cached(path: string, request: Request): Promise<Response> {
    const response = await this.#controller.matchPrecache(path).catch(() => undefined);
    return response ?? fetch(request);
  }
}
