import adapter from '@sveltejs/adapter-static';

/** @type {import('@sveltejs/kit').Config} */
export default {
  compilerOptions: { runes: true },
  // Kit's own generated root draws a warning that we can do nothing about.
  onwarn: (warning, warn) => warning.filename?.includes('.svelte-kit') || warn(warning),
  kit: {
    adapter: adapter({ pages: 'dist/app', fallback: 'index.html' }),
    serviceWorker: { register: false },
  },
};
