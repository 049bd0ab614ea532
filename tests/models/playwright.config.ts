import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';

export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results/models',
  fullyParallel: false,
  workers: 1,
  // On one core, a model reads some twenty tokens a second.
  timeout: 20 * 60_000,
  expect: { timeout: 10 * 60_000 },
});
