import { writeFileSync } from 'node:fs';
import type { TurnChanges, TurnSummary } from '#protocol/history';
import { ask } from '../support/chat';
import { DESKTOP, expect, PHONE, test } from '../support/chat-fixtures';
import { docx, row, xlsx } from '../support/documents/open-xml';
import { callToolAt } from '../support/read-file';
import { calling } from '../support/model/steps';
import { expectSoundScreen } from '../support/screens';

const resave = (path: string) => `python3 - <<'END'
import re, zipfile
parts = {name: zipfile.ZipFile("${path}").read(name) for name in zipfile.ZipFile("${path}").namelist()}
with zipfile.ZipFile("${path}", "w") as new:
    for name, part in parts.items(): new.writestr(name, re.sub(b"<(sparkline|dataValidation)/>", b"", part))
END`;

test('the model and the owner are told what a turn dropped or broke, unless it put that back', async ({
  page,
  model,
  server,
}) => {
  const rows = row(1, [4, ['', '<f>8/A1</f><v>2</v>']]);
  const book = await xlsx({
    Plan: { rows, after: `<dataValidation/>${'<sparkline/>'.repeat(5)}` },
  });
  for (const name of ['budget.xlsx', 'mended.xlsx']) writeFileSync(server.pathOf(name), book);
  writeFileSync(server.pathOf('offer.docx'), await docx('<w:p/>'));
  const run = (command: string) => calling('ExecuteCommand', { command });
  model.script(
    run(`cp mended.xlsx $TMPDIR/copy\n${resave('budget.xlsx')}\n${resave('mended.xlsx')}`),
    run('cp $TMPDIR/copy mended.xlsx; echo Hello > offer.docx'),
    calling('EditCells', { path: 'budget.xlsx', cells: [{ cell: 'Plan!A1', value: 0 }] }),
    'Done.',
  );

  await page.goto('/');
  await ask(page, 'Update the budget');

  expect(model.requests[1]!.results.join()).toContain(
    '[budget.xlsx: This step dropped its validation rule, all 5 sparklines.',
  );
  expect(model.requests[2]!.results.join()).toContain('[offer.docx: Office will refuse this file');
  await page.reload();
  await expect(page.getByTestId('finding')).toHaveText([
    /budget\.xlsx\s+lost its validation rule and all 5 sparklines.*B1 \(#DIV\/0!\)/s,
    /offer\.docx\s+is damaged/,
  ]);
  for (const { viewport } of [DESKTOP, PHONE]) {
    await page.setViewportSize(viewport);
    await expectSoundScreen(page, 'findings');
  }

  await page.getByTestId('undo-turn').click();
  await expect(page.getByTestId('finding')).toHaveCount(0);

  await test.step('a call over MCP has them on its card too', async () => {
    const command = resave('budget.xlsx');
    const { text } = await callToolAt(server, 'ExecuteCommand', { command });
    expect(text).toContain('all 5 sparklines');
    const [latest] = await server.json<TurnSummary[]>('GET', '/api/turns');
    const { findings } = await server.json<TurnChanges>('GET', `/api/turns/${latest!.runId}`);
    expect(findings).toMatchObject([
      { path: 'budget.xlsx', dropped: ['its validation rule', 'all 5 sparklines'] },
    ]);
  });
});
