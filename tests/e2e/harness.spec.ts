import { expect, test } from '../support/fixtures';

test('a killed profile opens again, still signed in', async ({ profile, link }) => {
  await profile.open(link.url);
  await profile.kill();

  const second = await profile.open(link.url);
  expect(await second.evaluate(async () => (await fetch('/api/session')).status)).toBe(200);
});

test('S4 the app refuses inline script, and the fixtures notice', async ({
  page,
  pageProblems,
}) => {
  await page.goto('/');
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { text: 'self.ran = 1' }));
  });
  await expect.poll(() => pageProblems.length).toBe(1);
  expect(pageProblems.pop()).toContain('script-src');
  expect(await page.evaluate(() => 'ran' in self)).toBe(false);
});
