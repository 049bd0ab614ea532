import { PrecacheController, type PrecacheEntry } from 'workbox-precaching';
import { isOnDemand, OnDemandCache } from './on-demand';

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

/** Holds one version of the app, so that it opens with no server. Heavy viewers join it when used. */
export class Precache {
  readonly #controller = new PrecacheController();
  readonly #entries: PrecacheEntry[];
  readonly #onDemand: OnDemandCache;

  constructor({ build, files, version }: AppFiles) {
    // Only the browser's install dialog shows the screenshots.
    const needed = files.filter((path) => !path.startsWith('/screenshots/'));
    this.#entries = [
      ...build.filter((url) => !isOnDemand(url)).map((url) => ({ url, revision: null })),
      ...[SHELL, ...needed].map((url) => ({ url, revision: version })),
    ];
    this.#controller.addToCacheList(this.#entries);
    this.#onDemand = new OnDemandCache(build.filter(isOnDemand));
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
    return Promise.all([...installs, this.#onDemand.install()]);
  }

  removeOlderVersions(event: ExtendableEvent): Promise<unknown> {
    return Promise.all([this.#controller.activate(event), this.#onDemand.removeOlderVersions()]);
  }

  /** Nothing where the request is not for the app itself, so the browser handles it as usual. */
  respond(event: FetchEvent): Promise<Response> | undefined {
    const { request } = event;
    const { origin, pathname } = new URL(request.url);
    if (request.method !== 'GET' || origin !== location.origin) return undefined;
    if (this.#controller.getCacheKeyForURL(pathname)) return this.#cached(pathname, request);
    if (pathname.startsWith('/_app/') && isOnDemand(pathname)) return this.#onDemand.respond(event);
    const isPage = request.mode === 'navigate' && !SERVER_PATHS.test(pathname);
    return isPage ? this.#cached(SHELL, request) : undefined;
  }

  /** The browser may have evicted the cache and kept the worker. */
  async #cached(path: string, request: Request): Promise<Response> {
    const response = await this.#controller.matchPrecache(path).catch(() => undefined);
    return response ?? fetch(request);
  }
}
