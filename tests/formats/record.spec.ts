// Records what this version stores, for tests/e2e/stored-formats.spec.ts to open ever after.
// Run it once for each new version of either database: npx playwright test --config=tests/formats
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KiB } from '#protocol/limits';
import { MIGRATIONS as SERVER_STEPS } from '../../server/storage/migrations';
import { MIGRATIONS as BROWSER_STEPS } from '../../src/lib/store/schema';
import { ask, attach } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { pick, sha256Of, writeRandomFile } from '../support/uploads';

test('record both databases in the middle of some work', async ({
  page,
  server,
  link,
  model,
  scratch,
}) => {
  const folder = join(
    import.meta.dirname,
    `server-${SERVER_STEPS.length}-browser-${BROWSER_STEPS.length}`,
  );
  mkdirSync(folder);
  await server.json('PUT', '/api/settings/extensions', { list: '*,!.bat' });
  model.script(calling('WriteFile', { path: 'total.txt', content: '12\n' }), 'The total is 12.');
  await page.goto(link.url);
  await attach(page, { 'sales.csv': 'month,total\nJan,12\n' });
  await ask(page, 'Add up the sales');

  const half = writeRandomFile(scratch, 'half.bin', 70 * KiB);
  // An unshaped link could pass the whole file as one packet.
  link.shape({ bitsPerSecond: 2e6 });
  const stalled = link.stallAfter(20 * KiB);
  await pick(page, half);
  await stalled;
  await expect(page.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  await expect(page.getByTestId('chip')).toContainText('% of');
  link.refuse();
  await pick(page, writeRandomFile(scratch, 'small.bin', 100));
  await expect(page.locator('[data-testid="chip"][data-saved="true"]')).toHaveCount(2);
  await page.getByTestId('composer').fill('And this one?');
  await page.getByTestId('send-when-ready').click();
  await expect(page.getByTestId('pending-chip')).toHaveCount(2);
  await page.getByTestId('composer').fill('A draft');
  const stored = async () => (await page.context().storageState({ indexedDB: true })).origins[0];
  await expect.poll(async () => JSON.stringify(await stored())).toContain('A draft');

  const unsent = {
    'temp/half.bin': await sha256Of(half),
    'temp/small.bin': await sha256Of(join(scratch, 'small.bin')),
  };
  const browser = { unsent, storage: await stored() };
  writeFileSync(join(folder, 'browser.json'), JSON.stringify(browser));
  await server.stop();
  const archive = [
    '-czf',
    join(folder, 'agents.tar.gz'),
    '--owner=0',
    '--group=0',
    '--exclude=reserve',
  ];
  execFileSync('tar', [...archive, '-C', server.dir, '.agents/vfs', '.agents/state']);
});
