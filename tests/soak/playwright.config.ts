import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';

export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results/soak',
  workers: 1,
  timeout: 30 * 60_000,
  expect: { timeout: 120_000 },
});
