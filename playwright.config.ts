import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import { DESKTOP, LIGHT_LAUNCH_OPTIONS } from './tests/support/chromium';

export default defineConfig({
  testDir: 'tests/e2e',
  testMatch: '*.spec.ts',
  fullyParallel: true,
  // A test's server and browser want more than a core at times, and none while they wait.
  workers: Math.max(3, Math.floor(availableParallelism() / 2)),
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 20_000 },
  // Short enough that the end of a CI log also shows what Vitest found.
  reporter: process.env.CI ? 'dot' : 'list',
  // Tracing would record every frame of every upload.
  use: {
    ...DESKTOP,
    launchOptions: LIGHT_LAUNCH_OPTIONS,
    screenshot: 'only-on-failure',
    actionTimeout: 30_000,
    // Precaching takes hundreds of requests, so only the tests that need it allow it.
    serviceWorkers: 'block',
  },
});
