import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { answers, ask, say } from '../support/chat';
import { test as base, expect } from '../support/chat-fixtures';
import { Drawer } from '../support/drawer';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';
import { smallDisk } from '../support/small-disk';

const test = base.extend<{ disk: Awaited<ReturnType<typeof smallDisk>> }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads dependencies from the pattern.
  disk: async ({}, use) => {
    const disk = await smallDisk(80e6);
    await use(disk);
    await disk.remove();
  },
  serverOptions: ({ model, provider, disk }, use) =>
    use({ env: model.env(provider), ...disk.serverOptions }),
});

test('a turn that removes a file and fills the disk ends with its cause, and is undone', async ({
  page,
  server,
  model,
  disk,
}) => {
  const [precious, junk] = ['a.txt', 'junk'].map((path) => disk.reach(server.pathOf(path)));
  writeFileSync(precious, 'precious');
  const command = 'rm a.txt; cat /dev/zero > junk';
  model.script(calling('ExecuteCommand', { command }), 'That went wrong.');
  const drawer = await Drawer.open(page, '/');

  await ask(page, 'Fill it');
  expect(model.requests.at(-1)!.everything).toMatch(/No space left|disk is almost full/);
  await expect(page.getByTestId('turn-change')).toContainText(['a.txt', 'junk']);
  const { size } = statSync(junk);
  disk.fill(`${server.dir}/other`);
  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('undo-report')).toContainText(/^\s*Undone/);
  expect(readFileSync(precious, 'utf8')).toBe('precious');
  expect(existsSync(junk)).toBe(false);

  await drawer.button('Trash').click();
  await drawer.button('Empty trash').click();
  await drawer.button('Delete for good').click();
  await expect.poll(disk.free).toBeGreaterThan(size / 2);
});

test('on a full disk a killed server starts, and a file, a chat and `!rm` all go through', async ({
  page,
  server,
  disk,
  openDevice,
}) => {
  const at = (path: string) => disk.reach(server.pathOf(path));
  const fill = () => disk.fill(server.pathOf('junk'));
  writeFileSync(at('old.txt'), 'old');
  await page.goto('/');
  await ask(page, '!echo hello');
  fill();
  await server.kill();
  fill();
  await server.start();
  const drawer = await Drawer.open(page, '/');

  await test.step('a file', async () => {
    fill();
    await drawer.delete('old.txt');
    await expect.poll(() => existsSync(at('old.txt'))).toBe(false);
  });

  await test.step('a chat', async () => {
    fill();
    await page.getByRole('link', { name: '!echo hello' }).hover();
    await drawer.button('Actions for !echo hello').click();
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await drawer.button('Delete', page.getByRole('dialog')).click();
  });

  await test.step('a command, which asks since the file has no copy', async () => {
    fill();
    await say(page, '!rm junk');
    await expect(page.getByText('1 file could not be copied')).toBeVisible();
    await expectSoundScreen(page, 'full-disk-question');
    await page.getByRole('button', { name: 'Allow once' }).click();
    await expect(answers(page)).toHaveAttribute('data-state', 'done');
    expect(disk.free()).toBeGreaterThan(50e6);
  });

  const other = await openDevice(server.url);
  await expect(other.getByRole('navigation').getByRole('link', { name: /^!/ })).toHaveText([
    '!rm junk',
  ]);
});
