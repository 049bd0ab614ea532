import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { LAUNCH_OPTIONS, signIn } from '../support/chromium';
import { REPOSITORY } from '../support/server';
import type { Benchmark } from './report';

const MOST_BYTES = 200_000;

/** Every script that the page and its worker fetch before anything is touched. */
export const firstScreen: Benchmark = async (scope) => {
  const server = await scope.server();
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  scope.defer(() => browser.close());
  const context = await browser.newContext({ serviceWorkers: 'block' });
  await signIn(context, server);
  const paths = new Set<string>();
  context.on('request', (request) => paths.add(new URL(request.url()).pathname));
  const page = await context.newPage();
  await page.goto(server.url, { waitUntil: 'networkidle' });
  await page.getByTestId('composer').waitFor();

  const bytes = [...paths]
    .filter((path) => path.endsWith('.js'))
    .map((path) => gzipSync(readFileSync(join(REPOSITORY, 'dist/app', path))).length)
    .reduce((a, b) => a + b);
  return [
    {
      work: 'JavaScript for the first screen, gzipped',
      result: `${Math.round(bytes / 1000)} KB`,
      target: `< ${MOST_BYTES / 1000} KB`,
      isMet: bytes < MOST_BYTES,
    },
  ];
};
