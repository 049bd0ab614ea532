import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { boxOf } from './boxes';
import { expect } from './fixtures';
import type { ServerProcess } from './server';

/** A page's workspace drawer, worked as a user would. */
export class Drawer {
  readonly viewer: Locator;
  readonly editor: Locator;
  readonly toasts: Locator;
  readonly refusals: Locator;

  constructor(readonly page: Page) {
    this.viewer = page.getByTestId('viewer');
    this.editor = this.viewer.getByRole('textbox');
    this.toasts = page.getByRole('region', { name: 'Notifications' });
    this.refusals = page.getByTestId('refusal');
  }

  /** Loads the app first if given its address. */
  static async open(page: Page, url?: string) {
    if (url) await page.goto(url);
    await page.getByTestId('drawer-toggle').click();
    await expect(page.getByRole('heading', { name: 'Workspace', exact: true })).toBeVisible();
    return new Drawer(page);
  }

  item(path: string) {
    return this.page.locator(`[data-testid="tree-item"][data-path=${JSON.stringify(path)}]`);
  }

  button(name: string, within: Page | Locator = this.page) {
    return within.getByRole('button', { name, exact: true });
  }

  dialog(name: string | RegExp) {
    return this.page.getByRole('dialog', { name });
  }

  /** The rows in the page, from the top down. */
  async expectRows(paths: string[]) {
    const rows = () =>
      this.page
        .getByTestId('tree-item')
        .evaluateAll((items) => items.map((item) => item.dataset.path));
    await expect.poll(rows).toEqual(paths);
  }

  async view(path: string) {
    await this.item(path).click();
    await expect(this.viewer).toHaveAttribute('data-path', path);
    return this.viewer;
  }

  /** Picks from a row's menu. */
  async choose(path: string, action: string) {
    await this.item(path).getByRole('button').click();
    await this.page.getByRole('menuitem', { name: action, exact: true }).click();
  }

  /** Types into the open dialog and submits it. */
  async answer(text: string) {
    const field = this.page.getByRole('dialog').last().getByRole('textbox');
    await field.fill(text);
    await field.press('Enter');
  }

  async create(kind: 'file' | 'folder', path: string) {
    await this.button(`New ${kind}`).click();
    await this.answer(path);
  }

  async rename(path: string, name: string) {
    await this.choose(path, 'Rename');
    await this.answer(name);
  }

  async delete(path: string) {
    await this.choose(path, 'Delete');
    await this.button('Delete', this.dialog(/^Delete/)).click();
  }

  /** Drops files and folders from disk on a row, as the system would. */
  async drop(path: string, ...files: string[]) {
    const { x, y, width, height } = await boxOf(this.item(path));
    const data = { items: [], files, dragOperationsMask: 1 };
    const drag = { x: x + width / 2, y: y + height / 2, data };
    const devtools = await this.page.context().newCDPSession(this.page);
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
      await devtools.send('Input.dispatchDragEvent', { type, ...drag });
    }
  }

  /** Opens the viewed file in the editor, and types at its end. */
  async append(text: string) {
    await this.button('Edit', this.viewer).click();
    await this.editor.press('ControlOrMeta+End');
    await this.page.keyboard.insertText(text);
  }

  async save() {
    await this.button('Save', this.viewer).click();
    await expect(this.button('Edit', this.viewer)).toBeVisible();
  }

  async downloadBy(action: () => Promise<unknown>) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), action()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }
}

/** Polls a file on the server's disk. One that is not there reads as undefined. */
export function expectOnDisk(server: ServerProcess, path: string, as: BufferEncoding = 'utf8') {
  const onDisk = server.pathOf(path);
  return expect.poll(() => (existsSync(onDisk) ? readFileSync(onDisk, as) : undefined));
}

/** All of the workspace, as `writeTree` takes it, but with every folder named. */
export function readTree(server: ServerProcess, as: BufferEncoding = 'utf8') {
  const root = server.layout.workspace;
  const entries = readdirSync(root, { recursive: true, withFileTypes: true });
  return Object.fromEntries(
    entries.map((entry) => {
      const onDisk = join(entry.parentPath, entry.name);
      const path = relative(root, onDisk);
      return entry.isDirectory() ? [`${path}/`, ''] : [path, readFileSync(onDisk, as)];
    }),
  );
}

export function expectStatus(page: Page, state: 'online' | 'unreachable') {
  return expect(page.getByTestId('status')).toHaveAttribute('data-state', state);
}
