import { sveltekit } from '@sveltejs/kit/vite';
import { defineConfig, type Plugin } from 'vite';

/** No page is rendered on a server, yet Kit would compile every component for one. */
const noServerRendering: Plugin = {
  name: 'holdall:no-server-rendering',
  apply: 'build',
  enforce: 'pre',
  load: (id, options) => (options?.ssr && /\/src\/routes\/.*\.svelte$/.test(id) ? '' : undefined),
};

export default defineConfig({
  plugins: [noServerRendering, sveltekit()],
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
