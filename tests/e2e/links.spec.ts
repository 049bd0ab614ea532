import { MiB } from '#protocol/limits';
import { answers, ask, say } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { expectArrived, pick, sha256Of, writeRandomFile } from '../support/uploads';

test('U3 a socket that goes silent is replaced, and the new one takes the upload over', async ({
  page,
  server,
  link,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'film.bin', 12 * MiB);
  await page.goto(link.url);
  const stalled = link.stallAfter(6 * MiB);
  await pick(page, original);
  await stalled;

  link.goSilent();
  link.restore();

  await expectArrived(page, server, original, await sha256Of(original));
  expect(link.bytesUp).toBeLessThan(14 * MiB);
});

test('U3 U8 at 32 KB/s with a cut every few seconds, a file arrives and chat works meanwhile @soak', async ({
  page,
  server,
  link,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'photo.bin', 250_000);
  await page.goto(link.url);
  await ask(page, 'Hello');
  link.shape({ bitsPerSecond: 8 * 32_000, roundTripMs: 100 });
  await pick(page, original);
  await expect(page.getByTestId('chip')).toHaveAttribute('data-state', 'uploading');
  const cuts = setInterval(() => link.cut(), 3000);

  try {
    await page.getByTestId('new-chat').click();
    await expect(page.getByTestId('chip')).toHaveCount(0);
    await say(page, 'Still there?');
    await expect(answers(page)).toContainText('You said: Still there?');
    await page.getByRole('link', { name: 'Hello' }).click();
    await expectArrived(page, server, original, await sha256Of(original));
  } finally {
    clearInterval(cuts);
  }
});

test('C6 every tab shows the progress, and another carries on when the sender closes', async ({
  server,
  link,
  profile,
  scratch,
}) => {
  const original = writeRandomFile(scratch, 'film.bin', 24 * MiB);
  const other = await profile.open(link.url);
  const sender = await profile.open(link.url);
  const stalled = link.stallAfter(11 * MiB);
  await pick(sender, original);
  await stalled;
  await expect(other.getByTestId('chip')).toHaveAttribute('data-saved', 'true');
  await expect(other.getByTestId('chip')).toContainText(/4\d% of/);

  await sender.close();
  link.restore();

  await expectArrived(other, server, original, await sha256Of(original));
});
