// Vite serves the app with hot reload, and passes the API on to a server that restarts on a change.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ensurePackages } from './dependencies.js';
import { freePort } from './free-port.js';
import { serverBundle } from './server-bundle.js';

ensurePackages();
const { context } = await import('esbuild');
const { createServer } = await import('vite');

const port = await freePort();
const vite = await createServer({
  server: {
    host: '127.0.0.1',
    proxy: { '^/(api/|mcp|share$)': { target: `http://127.0.0.1:${port}`, ws: true } },
    watch: { ignored: ['**/.agents/**', '**/dist/**'] },
  },
});
await vite.listen();
const appUrl = vite.resolvedUrls?.local[0] ?? '';

/** @type {import('node:child_process').ChildProcess | undefined} */
let server;

async function stopServer() {
  if (server?.kill()) await once(server, 'exit');
}

/** @param {import('esbuild').BuildResult} result */
async function restartServer({ errors }) {
  if (errors.length > 0) return;
  await stopServer();
  const flags = [...process.argv.slice(2), `--port=${port}`, `--public-url=${appUrl}`];
  const main = ['--enable-source-maps', 'dist/dev/main.js'];
  server = spawn(process.execPath, [...main, ...flags], { stdio: 'inherit' });
}

// Vite's own listener would exit before the server has let go of its folder.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.removeAllListeners(signal).on(signal, () => stopServer().then(() => process.exit()));
}
process.on('exit', () => server?.kill());

const bundler = await context({
  ...serverBundle,
  outdir: 'dist/dev',
  sourcemap: true,
  plugins: [
    ...(serverBundle.plugins ?? []),
    { name: 'restart', setup: (build) => build.onEnd(restartServer) },
  ],
});
await bundler.watch();
