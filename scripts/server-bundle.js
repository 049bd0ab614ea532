import { ROOT } from './run.js';

/** @type {import('esbuild').BuildOptions} */
export const serverBundle = {
  // The server starts the others as processes or threads, from the folder that it is in.
  entryPoints: [
    'server/main.ts',
    'server/sandbox/supervisor.ts',
    'server/documents/extractor.ts',
    'server/documents/pdf/page-thread.ts',
    'server/backups/copy-thread.ts',
  ],
  absWorkingDir: ROOT,
  tsconfig: 'server/tsconfig.json',
  entryNames: '[name]',
  outdir: 'dist/server',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
};
