import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type Context, type MiddlewareHandler } from 'hono';
import { compress } from 'hono/compress';
import { etag, RETAINED_304_HEADERS } from 'hono/etag';
import { contentPolicy, PAGE_HOST_HEADERS } from '../content-policy';
import type { TransportDeps } from '../deps';

/** Vite puts a hash of the content in these names. */
const IMMUTABLE = /^\/_app\/immutable\//;
/** Given the page, a service worker would cache it as a script, and an MCP client parse it as JSON. */
const NEVER_A_PAGE = /^\/(_app|api|mcp|\.well-known)(\/|$)|\.[^/]*$/;
/** A browser applies the headers of a 304 to its cached copy. */
const retainedHeaders = [...RETAINED_304_HEADERS, 'content-security-policy'];

/** The built app. It holds no data, so it is served without a credential. */
export function appFileRoutes({ site }: Pick<TransportDeps, 'site'>): Hono {
  const read = (name: string): Promise<string> => readFile(join(site.appFolder, name), 'utf8');
  const page = async (c: Context): Promise<Response> => {
    const html = await read('index.html');
    return c.html(html, 200, { 'Content-Security-Policy': contentPolicy(html) });
  };
  return new Hono()
    .get('*', caching, compress(), etag({ retainedHeaders }))
    .on('GET', ['/', '/index.html'], page)
    .get('/page-host.html', async (c) =>
      c.html(await read('page-host.html'), 200, PAGE_HOST_HEADERS),
    )
    .get('*', (c, next) => {
      // A worker is bound by the policy that its own script was served with.
      c.header('Content-Security-Policy', contentPolicy());
      return next();
    })
    .get('*', serveStatic({ root: site.appFolder }))
    .get('*', (c) => (NEVER_A_PAGE.test(c.req.path) ? c.notFound() : page(c)));
}

const caching: MiddlewareHandler = async (c, next) => {
  await next();
  const isLasting = c.res.status < 400 && IMMUTABLE.test(c.req.path);
  c.header('Cache-Control', isLasting ? 'public, max-age=31536000, immutable' : 'no-cache');
  c.header('Vary', 'Accept-Encoding');
};
