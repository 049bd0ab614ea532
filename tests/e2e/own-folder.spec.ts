import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, PHONE, test } from '../support/fixtures';
import { expectSoundScreen } from '../support/screens';

test.use({ serviceWorkers: 'block' });

test("the drawer shows a folder's first indexing, and says when the folder is gone", async ({
  page,
  server,
  scratch,
}) => {
  const folder = join(scratch, 'Documents');
  mkdirSync(join(folder, 'Letters'), { recursive: true });
  writeFileSync(join(folder, 'Letters/offer.txt'), 'Dear Ada');
  await server.restart({ args: ['--workspace', folder] });
  // A folder that took long enough to be seen would slow every run.
  const firstIndexing = { files: 5400, read: 1200, bytes: 3.2e9, budgetBytes: 40e9 };
  await page.route('**/api/workspace', (route) => route.fulfill({ json: { firstIndexing } }));
  await page.goto('/');
  await page.getByTestId('drawer-toggle').click();
  const progress = page.getByTestId('first-indexing');
  await expect(progress).toContainText(/1,200 of 5,400 files.*about 3.2 GB/s);
  await expectSoundScreen(page, 'first-indexing');
  await page.setViewportSize(PHONE.viewport);
  await expectSoundScreen(page, 'first-indexing');
  await page.unrouteAll();
  await expect(progress).toBeHidden({ timeout: 30_000 });

  renameSync(folder, `${folder} away`);
  await expect(page.getByRole('alert').first()).toContainText('If its disk is not connected');
  await expectSoundScreen(page, 'workspace-missing');
  renameSync(`${folder} away`, folder);
  await expect(page.getByText('If its disk is not connected')).toHaveCount(0);
  await expect(page.locator('[data-testid="tree-item"][data-path="Letters"]')).toBeVisible();
});
