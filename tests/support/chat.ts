import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Page } from '@playwright/test';
import { boxOf } from './boxes';
import { expect } from './fixtures';

export function asked(page: Page) {
  return page.locator('[data-testid="message"][data-role="user"]');
}

export function answers(page: Page) {
  return page.locator('[data-testid="message"][data-role="assistant"]');
}

export async function say(page: Page, text: string, button: 'send' | 'send-after' = 'send') {
  await page.getByTestId('composer').fill(text);
  await page.getByTestId(button).click();
  await expect(page.getByTestId('composer')).toHaveValue('');
}

/** Says something, and gives the answer once its run is done. */
export async function ask(page: Page, text: string) {
  const answer = answers(page).nth(await answers(page).count());
  await say(page, text);
  await expect(answer).toHaveAttribute('data-state', 'done');
  return answer;
}

export function attach(page: Page, files: Record<string, string | Buffer>) {
  const payloads = Object.entries(files).map(([name, content]) => ({
    name,
    mimeType: '',
    buffer: Buffer.from(content),
  }));
  return page.getByTestId('attach-input').setInputFiles(payloads);
}

/** Drags files and folders from disk over the chat, as the system would. Gives what lets go. */
export async function dragIn(page: Page, ...files: string[]) {
  const box = await boxOf(page.getByRole('main'));
  const drag = {
    x: box.x + box.width / 2,
    y: box.y + box.height / 3,
    data: { items: [], files, dragOperationsMask: 1 },
  };
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Input.dispatchDragEvent', { type: 'dragEnter', ...drag });
  await devtools.send('Input.dispatchDragEvent', { type: 'dragOver', ...drag });
  return () => devtools.send('Input.dispatchDragEvent', { type: 'drop', ...drag });
}

/** A path that ends in "/" makes an empty folder. */
export function writeTree(root: string, files: Record<string, string>) {
  for (const [path, content] of Object.entries(files)) {
    const isFolder = path.endsWith('/');
    mkdirSync(isFolder ? join(root, path) : dirname(join(root, path)), { recursive: true });
    if (!isFolder) writeFileSync(join(root, path), content);
  }
  return root;
}
