import { answers, asked } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { SCREENS } from '../support/chromium';
import { attachedPaths, calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

const JOBS = [
  ['Chart sales by month', 'Date,Product,Units,Revenue'],
  ['Turn notes into minutes', 'shop meeting'],
  ['Put expenses in Excel', 'train to Lyon'],
] as const;

for (const { screen, device, tag } of SCREENS) {
  test.describe(`on a ${screen}`, { tag }, () => {
    test.use(device);

    test('each sample job sends its file and question, and leaves the draft alone', async ({
      page,
      model,
    }) => {
      await page.goto('/');
      await expect(page.getByRole('button', { name: JOBS[0][0] })).toBeVisible();
      await expectSoundScreen(page, 'welcome');
      await page.getByTestId('composer').fill('My own question');

      for (const [title, firstLine] of JOBS) {
        model.script(
          (request) => calling('ReadFile', { path: attachedPaths(request)[0], endLine: 1 }),
          ({ results: [read = ''] }) => read,
        );
        await page.getByRole('button', { name: title }).click();
        await expect(answers(page)).toHaveAttribute('data-state', 'done');
        await expect(answers(page)).toContainText(firstLine);
        await expect(asked(page)).toContainText('sample-');
        await page.goBack();
        await expect(page.getByTestId('composer')).toHaveValue('My own question');
      }
    });
  });
}
