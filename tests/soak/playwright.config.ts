import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';

export default defineConfig(base, {
  testDir: '.',
  projects: [{ name: 'soak' }, { name: 'e2e', testDir: '../e2e', grep: /@soak/ }],
  outputDir: '../../test-results/soak',
  workers: 1,
  timeout: 30 * 60_000,
  expect: { timeout: 120_000 },
});
