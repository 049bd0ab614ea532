import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { answers, ask, say } from '../support/chat';
import { expect, test } from '../support/chat-fixtures';
import { attachedPaths, reading } from '../support/model/steps';

const CSV = '/usr/share/distro-info/debian.csv';
const PDF = '/usr/share/doc/shared-mime-info/shared-mime-info-spec.pdf';

const sha256 = (path: string) => createHash('sha256').update(readFileSync(path)).digest('hex');

test('U1 C2 a real CSV and PDF picked with the link down arrive whole, and the reply rests on them', async ({
  page,
  server,
  link,
  model,
}) => {
  model.script(
    (request) => reading(attachedPaths(request)),
    ({ results: [csv = '', pdf = ''] }) => {
      const release = /bookworm,[\d-]+,([\d-]+)/.exec(csv)?.[1];
      return `Bookworm came out on ${release}. The PDF is about the ${/Shared.*/.exec(pdf)?.[0]}.`;
    },
  );
  await page.goto(link.url);
  await page.getByTestId('composer').fill('When did Bookworm come out?');
  link.refuse();

  await page.getByTestId('attach-input').setInputFiles([CSV, PDF]);
  await expect(page.locator('[data-testid="chip"][data-saved="true"]')).toHaveCount(2);
  await expect(page.getByTestId('send')).toBeDisabled();
  link.restore();
  await page.getByTestId('send').click();

  await expect(answers(page)).toContainText('Bookworm came out on 2023-06-10');
  await expect(answers(page)).toContainText('about the Shared MIME-info Database');
  expect(model.requests[0]?.everything).not.toContain('2023-06-10');
  expect(sha256(server.pathOf('temp/debian.csv'))).toBe(sha256(CSV));
  expect(sha256(server.pathOf('temp/shared-mime-info-spec.pdf'))).toBe(sha256(PDF));
  expect(await server.json('GET', '/api/hash-index')).toEqual({
    'temp/debian.csv': `sha256:${sha256(CSV)}`,
    'temp/shared-mime-info-spec.pdf': `sha256:${sha256(PDF)}`,
  });
});

test('C3 C4 a job whose server is killed in a command shows what it did, and can be continued', async ({
  page,
  server,
  model,
}) => {
  const command = 'echo half > part.txt; echo started-$((6 * 7)); sleep 300';
  model.script({ calls: [{ name: 'ExecuteCommand', input: { command } }] }, 'Picked up again.');
  await page.goto('/');
  await say(page, 'Do something long');
  await expect(page.getByTestId('tool-card')).toContainText('started-42');

  await server.kill();
  await server.start();

  await expect(answers(page)).toHaveAttribute('data-state', 'interrupted');
  await expect(page.getByTestId('undo-turn')).toBeVisible();
  await page.getByRole('button', { name: 'Continue' }).click();
  await expect(answers(page).last()).toContainText('Picked up again.');
  await expect(answers(page).last()).toHaveAttribute('data-state', 'done');
  await ask(page, 'Thank you');
  expect(model.rejections).toEqual([]);
});
