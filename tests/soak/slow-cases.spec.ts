import { setTimeout as sleep } from 'node:timers/promises';
import { GiB } from '#protocol/limits';
import { expect, test } from '../support/fixtures';
import { expectArrived, pick, sha256Of, writeRandomFile } from '../support/uploads';

test('U8 4 GiB and one byte arrive whole', async ({ server, profile, scratch }) => {
  const original = writeRandomFile(scratch, 'disk.img', 4 * GiB + 1);
  const page = await profile.open();
  await pick(page, original);

  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'done', {
    timeout: 20 * 60_000,
  });
  await expectArrived(page, server, original, await sha256Of(original));
});

test('a socket stays open through a proxy that closes idle ones at 60 s', async ({
  page,
  link,
}) => {
  const sockets: { isClosed(): boolean }[] = [];
  page.on('websocket', (socket) => sockets.push(socket));
  link.shape({ idleMs: 60_000 });
  await page.goto(link.url);
  await expect(page.getByText('Online')).toBeVisible();

  await sleep(70_000);

  expect(sockets.map((socket) => socket.isClosed())).toEqual([false]);
  expect(link.connectionCount, 'the proxy has closed all others').toBe(1);
});
