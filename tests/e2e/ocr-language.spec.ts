import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { languageNote } from '#protocol/ocr-notes';
import { ask } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

test.use(PHONE);

test('a script that OCR cannot read is named under the answer, with one tap to add it', async ({
  page,
  model,
  server,
}) => {
  // OCR's own tests show when it writes this note.
  writeFileSync(server.pathOf('lease.txt'), languageNote('Cyrillic'));
  model.script(calling('ReadFile', { path: 'lease.txt' }), 'I could not read it.');
  await page.route('**/api/settings/ocr/rus', (route) => {
    const folder = join(server.dir, '.agents/state/ocr');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'rus.traineddata'), '');
    return route.fulfill({ status: 204 });
  });

  await page.goto('/');
  await ask(page, 'When is the rent due?');

  const offer = page.getByTestId('missing-language');
  await expect(offer).toContainText('Text in Cyrillic script was not read');
  await expect(offer.getByRole('button')).toHaveText(['Russian', 'Ukrainian']);
  await expectSoundScreen(page, 'missing-language');
  await offer.getByRole('button', { name: 'Add Russian' }).tap();
  await expect(offer.getByRole('button', { name: 'Russian is added' })).toBeDisabled();
});
