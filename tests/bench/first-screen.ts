import { chromium } from '@playwright/test';
import { LAUNCH_OPTIONS, signIn } from '../support/chromium';
import { MOST_FIRST_SCREEN_BYTES, weighFirstScreen } from '../support/first-screen';
import type { Benchmark } from './report';

export const firstScreen: Benchmark = async (scope) => {
  const server = await scope.server();
  const browser = await chromium.launch(LAUNCH_OPTIONS);
  scope.defer(() => browser.close());
  const context = await browser.newContext({ serviceWorkers: 'block' });
  await signIn(context, server);
  const { bytes } = await weighFirstScreen(await context.newPage(), server.url);
  return [
    {
      work: 'JavaScript for the first screen, gzipped',
      result: `${Math.round(bytes / 1000)} KB`,
      target: `< ${MOST_FIRST_SCREEN_BYTES / 1000} KB`,
      isMet: bytes < MOST_FIRST_SCREEN_BYTES,
    },
  ];
};
