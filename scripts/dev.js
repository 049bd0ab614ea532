// Vite serves the app with hot reload, and passes the API on to a server that restarts on a change.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ensureNativeModules, ensurePackages } from './dependencies.js';
import { serverBundle } from './server-bundle.js';

const SERVER_PORT = 4654;

ensurePackages();
ensureNativeModules();
const { context } = await import('esbuild');
const { createServer } = await import('vite');

const toServer = { target: `http://127.0.0.1:${SERVER_PORT}`, ws: true };
const vite = await createServer({
  server: { host: '127.0.0.1', proxy: { '^/(api/|mcp|share$)': toServer } },
});
await vite.listen();
const appUrl = vite.resolvedUrls?.local[0] ?? '';

/** @type {import('node:child_process').ChildProcess | undefined} */
let server;

/** @param {import('esbuild').BuildResult} result */
async function restartServer({ errors }) {
  if (errors.length > 0) return;
  if (server?.kill()) await once(server, 'exit');
  const flags = [...process.argv.slice(2), `--port=${SERVER_PORT}`, `--public-url=${appUrl}`];
  const main = ['--enable-source-maps', 'dist/dev/main.js'];
  server = spawn(process.execPath, [...main, ...flags], { stdio: 'inherit' });
}

process.on('exit', () => server?.kill());
process.on('SIGINT', () => process.exit());

const bundler = await context({
  ...serverBundle,
  outdir: 'dist/dev',
  sourcemap: true,
  plugins: [{ name: 'restart', setup: (build) => build.onEnd(restartServer) }],
});
await bundler.watch();
