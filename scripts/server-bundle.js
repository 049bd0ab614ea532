import { relative } from 'node:path';
import { ROOT } from './run.js';

/**
 * Node spends most of a start on finding and compiling small files, so the packages that a start
 * or a first reply needs go into the bundle. One that reads files of its own cannot. There,
 * `import()` of a CommonJS package gives its default export alone.
 */
const BUNDLED = new RegExp(
  `^(${[
    '@ai-sdk/[^/]+',
    '@hono/node-server',
    '@modelcontextprotocol/[^/]+',
    'content-disposition',
    'diff',
    'file-type',
    'hono',
    'lru-cache',
    'mime',
    'p-limit',
    'picomatch',
    'undici',
    'web-push',
    'zod',
  ].join('|')})(/|$)`,
);

/** @type {import('esbuild').Plugin} */
const otherPackagesStayOut = {
  name: 'other-packages-stay-out',
  setup(build) {
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, importer, kind }) => {
      const isOurs = kind !== 'entry-point' && !relative(ROOT, importer).includes('node_modules');
      return isOurs && !BUNDLED.test(path) ? { external: true } : undefined;
    });
  },
};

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
  plugins: [otherPackagesStayOut],
  // Bundled CommonJS still asks for Node's own modules in this way.
  banner: {
    js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
  },
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
};
