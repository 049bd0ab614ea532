import { createHash } from 'node:crypto';

/** The app's Content-Security-Policy. Of inline scripts it allows those in `page` alone. */
export function contentPolicy(page = ''): string {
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
export const PAGE_HOST_HEADERS = {
  'Content-Security-Policy': "frame-ancestors 'self'",
  // Stops what no content policy covers: connecting ahead, DNS look-ups and WebRTC.
  'Connection-Allowlist': '()',
};
