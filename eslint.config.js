import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { noCycles } from './scripts/lint/no-cycles.js';
import svelteConfig from './svelte.config.js';

const TESTS = ['tests/**', '**/*.test.ts'];

/** Lowest first. A folder may import from its own layer and from those before it. */
const APP_LAYERS = [
  ['protocol'],
  ['store'],
  ['sync'],
  ['ui'],
  ['session'],
  ['attachments'],
  ['workspace'],
  ['pwa'],
  ['settings'],
  ['routines'],
  ['backups'],
  ['chat'],
  ['shell'],
  ['routes'],
];
const SERVER_LAYERS = [
  ['storage'],
  ['workspace'],
  ['projects'],
  ['sandbox'],
  ['documents'],
  ['history'],
  ['uploads'],
  ['search'],
  ['models'],
  ['tools'],
  ['agent'],
  ['routines'],
  ['transport'],
  ['commands', 'config', 'holdall', 'main', 'open-files'],
];

const NO_SERVER = { regex: '^node:|/server/', message: 'The app cannot use Node or the server.' };
const NO_APP = { regex: '^\\$|/src/', message: 'The server takes only #protocol from the app.' };
const NO_SVELTE = { regex: '^(svelte|\\$app)(/|$)', message: 'This code runs outside Svelte.' };

const restrictImports = (files, ...patterns) => ({
  files,
  ignores: TESTS,
  rules: {
    'no-restricted-imports': ['error', { patterns }],
    // That rule overlooks `import()`.
    'no-restricted-syntax': [
      'error',
      ...patterns.map(({ regex, message }) => ({
        selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2f')}/]`,
        message,
      })),
    ],
  },
});

const oneWay = (root, layers, alsoBanned) =>
  layers.slice(0, -1).flatMap((layer, index) => {
    const above = layers.slice(index + 1).flat();
    const upwards = {
      regex: `^(\\$lib/|(\\.\\./)+)(${above.join('|')})(/|$)`,
      message: `Imports run one way: ${layers.map((names) => names.join(', ')).join(' ← ')}.`,
    };
    return layer.map((name) =>
      restrictImports([`${root}/${name}/**`], upwards, ...alsoBanned(name)),
    );
  });

export default defineConfig(
  globalIgnores(['.agents', '.svelte-kit', 'dist', 'test-results']),
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  svelte.configs.prettier,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'max-lines': ['error', 350],
      'no-warning-comments': 'error',
      // The app is served from the root, so there is no base path to resolve.
      'svelte/no-navigation-without-resolve': 'off',
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, argsIgnorePattern: '^_' },
      ],
    },
  },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser, svelteConfig } },
    // TypeScript checks this, and knows the DOM's types as well as its values.
    rules: { 'no-undef': 'off' },
  },
  {
    files: ['{src,server}/**/*.ts'],
    ignores: [...TESTS, '**/*.svelte.ts'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/await-thenable': 'error',
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  {
    files: ['src/service-worker.ts', 'src/lib/pwa/worker/**'],
    ignores: TESTS,
    languageOptions: { parserOptions: { projectService: false, project: 'tsconfig.worker.json' } },
  },
  {
    files: ['{src,server}/**/*.{ts,svelte}'],
    ignores: TESTS,
    plugins: { holdall: { rules: { 'no-cycles': noCycles } } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      'holdall/no-cycles': 'error',
    },
  },
  {
    files: ['server/**'],
    ignores: [...TESTS, 'server/config.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { object: 'process', property: 'env', message: 'Only config.ts reads the environment.' },
      ],
    },
  },
  {
    files: TESTS,
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'waitForTimeout', message: 'Wait for a condition, not for time.' },
        ...['test', 'it', 'describe'].map((object) => ({ object, property: 'skip' })),
      ],
    },
  },

  restrictImports(['src/**'], NO_SERVER),
  oneWay('src/lib', APP_LAYERS, (name) =>
    ['protocol', 'store', 'sync'].includes(name) ? [NO_SERVER, NO_SVELTE] : [NO_SERVER],
  ),
  restrictImports(['server/**'], NO_APP),
  oneWay('server', SERVER_LAYERS, () => [NO_APP]),
);
