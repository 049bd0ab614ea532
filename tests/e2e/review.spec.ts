import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { ask, writeTree } from '../support/chat';
import { expect, PHONE, test } from '../support/chat-fixtures';
import { docx, pptx, shape } from '../support/documents/open-xml';
import { workbook } from '../support/documents/workbooks';
import { Drawer, readTree } from '../support/drawer';
import { calling } from '../support/model/steps';
import { readFileAt } from '../support/read-file';
import { expectSoundScreen } from '../support/screens';

test.use(PHONE);

function changeTo(page: Page, path: string) {
  return page.locator(`[data-testid="turn-change"][data-path="${path}"]`);
}

test('on a phone, every change is read, one is rejected and one file is undone', async ({
  page,
  model,
  server,
}) => {
  const clauses = ['The client pays within 30 days.', 'Either party may give one month of notice.'];
  const budget = workbook({ Plan: { A1: 'Rent', B1: 900, A2: 'Year', B2: ['=B1*12', 10800] } });
  writeFileSync(
    server.pathOf('contract.docx'),
    docx(clauses.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join('')),
  );
  writeFileSync(server.pathOf('budget.xlsx'), budget);
  writeFileSync(
    server.pathOf('pitch.pptx'),
    pptx([{ shapes: shape('title', '<a:p><a:r><a:t>Old title</a:t></a:r></a:p>') }]),
  );
  writeFileSync(server.pathOf('notes.txt'), 'Call Ann on Monday\n');
  const mark = (oldText: string, newText: string) =>
    calling('EditFile', { path: 'contract.docx', oldText, newText, track: true });
  model.script(
    mark('30 days', '45 days'),
    mark('one month', 'three months'),
    calling('EditCells', { path: 'budget.xlsx', cells: [{ cell: 'Plan!B1', value: 950 }] }),
    calling('EditFile', { path: 'pitch.pptx', oldText: 'Old', newText: 'New' }),
    calling('EditFile', { path: 'notes.txt', oldText: 'Monday', newText: 'Friday' }),
    'Done.',
    'I see.',
  );
  const drawer = new Drawer(page);
  await page.goto('/');
  await ask(page, 'Mark up the contract, and raise the rent');

  for (const path of ['budget.xlsx', 'contract.docx', 'notes.txt', 'pitch.pptx']) {
    await drawer.button(`Changes to ${path}`).click();
  }
  await expect(changeTo(page, 'budget.xlsx')).toContainText(
    /edits\s*B1\s*900950.*results that followed\s*B2\s*1080011400/s,
  );
  await expect(changeTo(page, 'contract.docx').locator('del')).toHaveText(['30', 'one month']);
  await expect(changeTo(page, 'contract.docx').locator('ins')).toHaveText(['45', 'three months']);
  await expect(changeTo(page, 'notes.txt').locator('mark')).toHaveText(['Monday', 'Friday']);
  const slide = page.getByAltText('The earlier version of slide 1');
  await slide.scrollIntoViewIfNeeded();
  await expect(slide).not.toHaveJSProperty('naturalWidth', 0);
  await changeTo(page, 'budget.xlsx').scrollIntoViewIfNeeded();
  await expectSoundScreen(page, 'differences');

  await test.step('the earlier version opens in the viewer', async () => {
    await drawer.button('Open earlier version', changeTo(page, 'contract.docx')).click();
    await expect(drawer.dialog(/^A version of/)).toContainText('within 30 days');
    await drawer.button('Close', drawer.dialog(/^A version of/)).click();
  });

  await test.step('a decision on a tracked change can be taken back', async () => {
    await drawer.button('Accept or reject tracked changes').click();
    const [dialog, changes] = [
      drawer.dialog(/^Tracked changes/),
      page.getByTestId('tracked-change'),
    ];
    await drawer.button('Accept all').click();
    await expect(dialog).toContainText('No tracked changes');
    await drawer.button('Undo', dialog).click();
    await expect(changes).toHaveCount(2);
    await expectSoundScreen(page, 'tracked-changes');
    await drawer.button('Reject', changes.first()).click();
    await expect(changes).toHaveText([/three months/]);
    expect((await readFileAt(server, { path: 'contract.docx' })).text).toMatch(
      /within 30 days.*Inserted by/s,
    );
    await drawer.button('Close', dialog).click();
  });

  await test.step("undo's question comes into view from under the open diffs", async () => {
    await page.getByTestId('undo-turn').click();
    await expect(drawer.button('Undo anyway')).toBeInViewport();
    await drawer.button('Cancel').click();
  });

  await drawer.button('Choose files to undo').click();
  await page.getByRole('checkbox', { name: 'Undo budget.xlsx' }).check();
  await expectSoundScreen(page, 'ticked');
  await drawer.button('Undo 1 ticked').click();
  await expect(page.getByTestId('undo-report')).toContainText('1 item put back. 3 changes kept.');
  expect(readFileSync(server.pathOf('budget.xlsx'))).toEqual(budget);
  await ask(page, 'And now?');
  expect(model.requests.at(-1)!.everything).toMatch(
    /undid some.*budget\.xlsx.*Kept.*contract\.docx/s,
  );

  await test.step('a row follows its file', async () => {
    renameSync(server.pathOf('notes.txt'), server.pathOf('calls.txt'));
    await expect
      .poll(() => server.json('GET', '/api/history?path=calls.txt'))
      .toMatchObject({ versions: [{}, {}] });
    await drawer.button('notes.txt', changeTo(page, 'notes.txt')).click();
    await expect(drawer.viewer).toHaveAttribute('data-path', 'calls.txt');
  });
});

test('two hundred moves count as 200, by folder, and one folder of them goes back', async ({
  page,
  server,
}) => {
  const names = Array.from({ length: 200 }, (_, n) => `inbox/${n % 2 ? 'bill' : 'scan'}-${n}.txt`);
  writeTree(server.layout.workspace, Object.fromEntries(names.map((name) => [name, name])));
  const drawer = new Drawer(page);
  await page.goto('/');
  await ask(page, '!mkdir bills scans; mv inbox/bill* bills; mv inbox/scan* scans');

  await expect(page.getByTestId('turn-changes')).toContainText(
    /200 items moved.*inbox\/ → bills\/.*inbox\/ → scans\//s,
  );
  await page.getByRole('button', { name: /^inbox\/ → scans/ }).click();
  await expect(changeTo(page, 'scans/scan-0.txt')).toContainText(
    /inbox\/scan-0\.txt →\s*scans\/scan-0\.txt/,
  );
  await drawer.button('Choose files to undo').click();
  await page.getByRole('checkbox', { name: 'Undo inbox/ → bills/' }).check();
  await expect(drawer.button('Undo 100 ticked')).toBeInViewport();
  await drawer.button('Undo 100 ticked').click();
  await expect(page.getByTestId('undo-report')).toHaveText(
    'Undone: 100 items put back. 100 changes kept.',
  );
  expect(
    Object.keys(readTree(server))
      .filter((path) => /^[^/]+\/$|-[01]\./.test(path))
      .sort(),
  ).toEqual(['inbox/', 'inbox/bill-1.txt', 'scans/', 'scans/scan-0.txt']);
});
