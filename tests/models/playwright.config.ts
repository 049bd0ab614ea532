import { defineConfig } from '@playwright/test';
import base from '../../playwright.config';
import type { Program } from './servers';

export default defineConfig<object, { program: Program }>(base, {
  testDir: '.',
  outputDir: '../../test-results/models',
  fullyParallel: false,
  workers: 1,
  // conda-forge's llama.cpp uses no vector instructions, and reads some forty tokens a second.
  timeout: 20 * 60_000,
  expect: { timeout: 10 * 60_000 },
  projects: [
    { name: 'Ollama', use: { program: 'Ollama' }, testMatch: /(browser|contract|ollama)\.spec/ },
    { name: 'llama.cpp', use: { program: 'llama.cpp' }, testMatch: /(browser|contract)\.spec/ },
    { name: 'Whisper', testMatch: 'speech.spec.ts' },
  ],
});
