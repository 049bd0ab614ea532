import type { Page } from '@playwright/test';
import { answers } from '../support/chat';
import { expect } from './fixtures';

/** Waits for any ending, so that a wrong one fails at once and not after the long timeout. */
export async function expectEnding(page: Page, outcome: string) {
  const answer = answers(page).last();
  await expect(answer).not.toHaveAttribute('data-state', 'running');
  expect(await answer.getAttribute('data-state'), await answer.innerText()).toBe(outcome);
}
