import { sveltekit } from '@sveltejs/kit/vite';
import { defineConfig, type Plugin } from 'vite';

/** No page is rendered on a server, yet Kit would compile every component for one. */
const noServerRendering: Plugin = {
  name: 'holdall:no-server-rendering',
  apply: 'build',
  enforce: 'pre',
  load: (id, options) => (options?.ssr && /\/src\/routes\/.*\.svelte$/.test(id) ? '' : undefined),
};

/** The packages that installing the app leaves out: the service worker keeps them once they are used. */
const HEAVY_PACKAGES = [
  'pdfjs-dist',
  '@silurus/ooxml',
  '@expo-google-fonts',
  'katex',
  '(markdown-)?docx',
  '@mermaid-js/tiny',
  '@codemirror/(lang-[a-z]+|legacy-modes)',
  '@lezer/(?!common|highlight)[a-z]+',
];
const HEAVY = new RegExp(`node_modules/(${HEAVY_PACKAGES.join('|')})/`);

/** The service worker is told the files' paths and nothing else, so these get a folder. */
const onDemandFolder: Plugin = {
  name: 'holdall:on-demand-folder',
  applyToEnvironment: ({ name }) => name === 'client',
  outputOptions({ chunkFileNames, assetFileNames, ...options }) {
    const folder = '_app/immutable/on-demand';
    // A module that only gives an asset's address, as `?url` does, weighs nothing.
    const isHeavy = (id: string): boolean => HEAVY.test(id) && !id.includes('?');
    return {
      ...options,
      chunkFileNames: ({ moduleIds }) =>
        moduleIds.some(isHeavy) ? `${folder}/[name].[hash].js` : String(chunkFileNames),
      assetFileNames: ({ originalFileNames }) =>
        originalFileNames.some(isHeavy)
          ? `${folder}/[name].[hash][extname]`
          : String(assetFileNames),
    };
  },
};

/** The first screen would come in 60 small files, one for each set of lazy parts that share code. */
const fewFirstFiles: Plugin = {
  name: 'holdall:few-first-files',
  applyToEnvironment: ({ name }) => name === 'client',
  outputOptions: (options) => ({
    ...options,
    codeSplitting: {
      groups: [
        // Apart, so that Kit has started before any of the app runs.
        { name: 'kit', tags: ['$initial'], test: /node_modules\/(svelte|@sveltejs)\// },
        { name: 'first-screen', tags: ['$initial'], test: /src\/lib\/|node_modules\// },
      ],
    },
  }),
};

export default defineConfig({
  plugins: [noServerRendering, onDemandFolder, fewFirstFiles, sveltekit()],
  worker: { format: 'es' },
  build: {
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      // Compiles the three bits-ui components that are used, and not all of its 285 files.
      experimental: { lazyBarrel: true },
    },
  },
});
