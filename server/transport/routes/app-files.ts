import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import type { Context, MiddlewareHandler } from 'hono';
import { except } from 'hono/combine';
import { compress } from 'hono/compress';
import { etag, RETAINED_304_HEADERS } from 'hono/etag';
import type { TransportDeps } from '../deps';
import type { App } from '../guards';

/** Vite puts a hash of the content in these names. */
const IMMUTABLE = /^\/_app\/immutable\//;
/** Given the page, a service worker would cache it as a script, and an MCP client parse it as JSON. */
const NEVER_A_PAGE = /^\/(_app|api|mcp|\.well-known)(\/|$)|\.[^/]*$/;
/** A browser applies the headers of a 304 to its cached copy. */
const retainedHeaders = [...RETAINED_304_HEADERS, 'content-security-policy'];

/** The built app. It holds no data, so it is served without a credential. */
export function appFileRoutes(app: App, { site }: TransportDeps): void {
  const read = (name: string): Promise<string> => readFile(join(site.appFolder, name), 'utf8');
  const page = async (c: Context): Promise<Response> => {
    const html = await read('index.html');
    return c.html(html, 200, { 'Content-Security-Policy': contentPolicy(html) });
  };
  app.get('*', caching, compress(), except('/_app/immutable/*', etag({ retainedHeaders })));
  app.on('GET', ['/', '/index.html'], page);
  app.get('/page-host.html', async (c) =>
    c.html(await read('page-host.html'), 200, PAGE_HOST_HEADERS),
  );
  app.get('*', (c, next) => {
    // A worker is bound by the policy that its own script was served with.
    c.header('Content-Security-Policy', contentPolicy());
    return next();
  });
  app.get('*', serveStatic({ root: site.appFolder, precompressed: true }));
  app.get('*', (c) => (NEVER_A_PAGE.test(c.req.path) ? c.notFound() : page(c)));
}

const caching: MiddlewareHandler = async (c, next) => {
  await next();
  const isLasting = c.res.status < 400 && IMMUTABLE.test(c.req.path);
  c.header('Cache-Control', isLasting ? 'public, max-age=31536000, immutable' : 'no-cache');
  c.header('Vary', 'Accept-Encoding');
};

/**
 * The service worker takes shares. One gets this far only when no worker is active, and since any
 * website can post here, the server keeps none of it and has the app say so.
 */
export function shareRoutes(app: App): void {
  app.post('/share', async (c) => {
    // A browser that is still sending would show a connection error in place of the app.
    await c.req.raw.body?.pipeTo(new WritableStream());
    return c.redirect('/?share=missed', 303);
  });
}

/** The app's Content-Security-Policy. Of inline scripts it allows those in `page` alone. */
function contentPolicy(page = ''): string {
  const hashes = [...page.matchAll(/<script\b[^>]*>([^]+?)<\/script>/g)].map(
    ([, script = '']) => `'sha256-${createHash('sha256').update(script).digest('base64')}'`,
  );
  return [
    "default-src 'none'",
    ["script-src 'self' 'wasm-unsafe-eval'", ...hashes].join(' '),
    // Svelte, bits-ui and CodeMirror write styles inline. A style can load nothing from elsewhere.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "media-src 'self' blob:",
    "font-src 'self' data:",
    "connect-src 'self' blob:",
    "frame-src 'self'",
    "worker-src 'self'",
    "manifest-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

/** For the page that holds a previewed one, which has the rest of its policy in its own markup. */
const PAGE_HOST_HEADERS = {
  'Content-Security-Policy': "frame-ancestors 'self'",
  // Stops what no content policy covers: connecting ahead, DNS look-ups and WebRTC.
  'Connection-Allowlist': '()',
};
