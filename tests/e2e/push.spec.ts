import { devices, type Page } from '@playwright/test';
import { answers, say } from '../support/chat';
import { test as base, expect, PHONE } from '../support/chat-fixtures';
import { LAUNCH_OPTIONS } from '../support/chromium';
import { gate } from '../support/model/server';
import { calling } from '../support/model/steps';
import { startPushService } from '../support/push-service';
import { openSettings, setVisibility, waitUntilCached } from '../support/pwa';
import { expectSoundScreen } from '../support/screens';

type PushService = Awaited<ReturnType<typeof startPushService>>;

/**
 * Chromium subscribes only at Google's service, so the page is given one on loopback. What that
 * decrypts goes to the real service worker, which notes what it shows, closes and counts.
 */
const test = base.extend<{ phone: { page: Page; service: PushService; shown: () => unknown } }>({
  phone: async ({ profile, server }, use) => {
    const page = await profile.open(server.link);
    const { context } = profile;
    await context.grantPermissions(['notifications']);
    await waitUntilCached(page);
    const devtools = await context.newCDPSession(page);
    const registered = new Promise<string>((resolve) =>
      devtools.on('ServiceWorker.workerRegistrationUpdated', ({ registrations: [first] }) => {
        if (first) resolve(first.registrationId);
      }),
    );
    await devtools.send('ServiceWorker.enable');
    const to = { origin: server.url, registrationId: await registered };
    const service = await startPushService((notice) => {
      void devtools.send('ServiceWorker.deliverPushMessage', {
        ...to,
        data: JSON.stringify(notice),
      });
    });
    await page.evaluate((json) => {
      PushManager.prototype.subscribe = async () => ({ toJSON: () => json });
    }, service.subscription);

    const [worker] = context.serviceWorkers();
    await worker.evaluate(() => {
      navigator.setAppBadge = async (count) => void (self.badge = count);
    });
    // Not while a push is handled: Chromium can drop a notification that is listed as it is shown.
    await worker.evaluate(() => {
      self.addEventListener('push', () => delete self.badge);
    });
    const shown = () =>
      worker.evaluate(async () => {
        if (self.badge === undefined) return undefined;
        const all = await self.registration.getNotifications();
        return { badge: self.badge, texts: all.map(({ title, body }) => `${title}: ${body}`) };
      });
    await use({ page, service, shown });
    service.close();
  },
});

test.use({ serviceWorkers: 'allow', launchOptions: LAUNCH_OPTIONS });

test('a long job offers notifications, and its end reaches a hidden app, which a tap opens', async ({
  phone: { page, service, shown },
  profile,
  model,
}) => {
  const [watched, unwatched] = [gate(), gate()];
  model.script({ text: 'Seen', hold: watched.opened }, { text: 'Ready', hold: unwatched.opened });
  await say(page, 'Watched');
  const offer = page.getByRole('button', { name: 'Notify me when it is done' });
  await expect(offer).toBeVisible();
  await expectSoundScreen(page, 'notify-offer');
  await offer.click();
  await expect(offer).toBeHidden();
  watched.open();
  await expect(answers(page)).toHaveAttribute('data-state', 'done');

  await page.getByTestId('new-chat').click();
  await expect(answers(page)).toHaveCount(0);
  await say(page, 'Long job');
  await expect(page.getByTestId('stop')).toBeVisible();
  await page.getByTestId('new-chat').click();
  await page.getByTestId('composer').fill('A draft');
  await setVisibility(page, 'hidden');
  unwatched.open();
  await expect.poll(shown).toEqual({ badge: 1, texts: ['Long job: Ready'] });
  expect(service.received, 'nothing of the chat that was watched').toHaveLength(1);

  await profile.context.serviceWorkers()[0].evaluate(async () => {
    const [notification] = await self.registration.getNotifications();
    const tap = new NotificationEvent('notificationclick', { notification });
    // Only a real tap may extend an event or focus a window.
    tap.waitUntil = (work) => void work.catch(() => undefined);
    self.dispatchEvent(tap);
  });
  await expect(answers(page)).toContainText('Ready');
  await expect.poll(shown).toMatchObject({ texts: [] });
});

test('a question shows without its text if so chosen, and goes once it is answered elsewhere', async ({
  phone: { page, service, shown },
  server,
  model,
}) => {
  const panel = await openSettings(page, 'This device');
  await panel.getByRole('button', { name: 'Turn on notifications' }).click();
  await panel.getByRole('button', { name: 'Hide text' }).click();
  await expect(panel).toContainText("without the chat's title");
  await page.keyboard.press('Escape');
  await server.json('PATCH', '/api/tools/settings', { approvalMode: 'strict' });
  const write = calling('WriteFile', { path: 'a.txt', content: 'a' });
  model.script(write, write, { text: 'Later', hold: gate().opened });

  await say(page, 'Write it twice');
  await expect(page.getByTestId('approval')).toBeVisible();
  await setVisibility(page, 'hidden');
  const allow = async () => {
    const [{ id }] = await server.json('GET', '/api/approvals');
    await server.json('POST', `/api/approvals/${id}`, { decision: 'once' });
  };
  await allow();
  await expect.poll(shown).toEqual({ badge: 0, texts: ['Holdall: The agent has a question'] });

  await allow();
  await expect.poll(shown).toEqual({ badge: 0, texts: [] });
  expect(service.received.map(({ kind }) => kind)).toEqual(['question', 'answered']);
});

base('an iPhone is told that only the installed app is notified', async ({ openDevice, model }) => {
  const page = await openDevice(undefined, { ...PHONE, userAgent: devices['iPhone 15'].userAgent });
  model.script({ text: 'Later', hold: gate().opened });
  await say(page, 'Long job');
  await expect(page.getByText('iOS notifies only installed apps')).toBeVisible();
  await page.getByRole('button', { name: 'No thanks' }).click();
  await expect(page.getByText('iOS notifies only installed apps')).toBeHidden();
});
