import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { answers, asked } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { REPOSITORY } from '../support/server';
import { sha256Of } from '../support/uploads';

const FORMATS = join(REPOSITORY, 'tests/formats');

for (const name of readdirSync(FORMATS).filter((name) => name.startsWith('server-'))) {
  test(`what ${name} stored opens whole, and its unsent work goes on`, async ({
    server,
    model,
    openDevice,
  }) => {
    await server.stop();
    rmSync(join(server.dir, '.agents'), { recursive: true });
    execFileSync('tar', ['-xzf', join(FORMATS, name, 'agents.tar.gz'), '-C', server.dir]);
    await server.start();
    const { storage, unsent } = JSON.parse(
      readFileSync(join(FORMATS, name, 'browser.json'), 'utf8'),
    );
    const page = await openDevice(server.url, {
      storageState: { cookies: [], origins: [{ ...storage, origin: server.url }] },
    });

    await page.getByRole('link', { name: 'Add up the sales' }).click();
    await expect(asked(page)).toContainText(['sales.csv', 'half.bin']);
    // The model that answered the recorded chat had another address.
    await page.getByRole('button', { name: 'Choose a model', exact: true }).click();
    expect(model.requests).toEqual([]);
    await page.getByRole('menuitem', { name: 'Retry with' }).click();
    await expect(answers(page)).toContainText(['The total is 12.', 'And this one?']);
    await expect(answers(page).first()).toContainText('total.txt');
    await expect(page.getByTestId('composer')).toHaveValue('A draft');
    expect(model.requests[0]?.everything).toContain('The total is 12.');
    expect(await server.json('GET', '/api/settings/extensions')).toMatchObject({ list: '*,!.bat' });
    expect(await server.json('GET', '/api/hash-index')).toEqual({
      ...unsent,
      'temp/sales.csv': await sha256Of(server.pathOf('temp/sales.csv')),
    });
  });
}

test('data that a newer app has stored is refused clearly, and kept', async ({ page }) => {
  await page.goto('/icons/icon.svg');
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open('holdall', 999);
        opening.onupgradeneeded = () => opening.result.createObjectStore('future');
        opening.onsuccess = () => resolve(opening.result.close());
      }),
  );

  await page.goto('/');

  await expect(page.getByText('A newer Holdall stored the data on this device')).toBeVisible();
  await expect
    .poll(() => page.evaluate(() => indexedDB.databases()))
    .toEqual([{ name: 'holdall', version: 999 }]);
});
