import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { REPOSITORY } from './server';

export const MOST_FIRST_SCREEN_BYTES = 200_000;

/** Every script that the page and its worker fetch before anything is touched, and their gzipped size. */
export async function weighFirstScreen(page: Page, url: string) {
  const paths = new Set<string>();
  page.context().on('request', (request) => paths.add(new URL(request.url()).pathname));
  await page.goto(url);
  await page.locator('[data-testid="status"][data-state="online"]').waitFor();
  await page.locator('[data-testid="composer"]:focus').waitFor();

  const scripts = [...paths].filter((path) => path.endsWith('.js'));
  const bytes = scripts
    .map((path) => gzipSync(readFileSync(join(REPOSITORY, 'dist/app', path))).length)
    .reduce((sum, size) => sum + size);
  return { scripts, bytes };
}
