import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';

export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results/install',
  workers: 1,
  timeout: 30 * 60_000,
  expect: { timeout: 90_000 },
  use: { actionTimeout: 90_000 },
});
