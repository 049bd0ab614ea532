import { readFileSync } from 'node:fs';
import { expect, type Page } from '@playwright/test';
import { ask } from '../support/chat';
import type { ScriptedModel } from '../support/model/server';
import type { ServerProcess } from '../support/server';

const CSV = '/usr/share/distro-info/debian.csv';
const PDF = '/usr/share/doc/shared-mime-info/shared-mime-info-spec.pdf';

/** Signs in by the printed link, uploads, and has the agent use every program that we ship. */
export async function doMainJob(page: Page, server: ServerProcess, model: ScriptedModel) {
  await page.goto(server.link);
  await page.getByTestId('attach-input').setInputFiles([CSV, PDF]);
  await expect(page.getByTestId('send')).toBeEnabled();

  const code = `import csv; print("first:", list(csv.reader(open("temp/debian.csv")))[1][1].upper())`;
  model.script(
    {
      calls: [
        { name: 'ReadFile', input: { path: 'temp/shared-mime-info-spec.pdf' } },
        { name: 'ReadSkill', input: { name: 'tabular-data' } },
        { name: 'RunPython', input: { code } },
      ],
    },
    ({ results }) => `The first release was ${/^first: (\w+)/m.exec(results[2]!)?.[1]}.`,
  );
  await expect(await ask(page, 'Which release came first?')).toContainText('was BUZZ.');

  const [pdf, skill] = model.requests.at(-1)!.results;
  expect(pdf).toContain('Shared MIME-info Database');
  expect(skill).toContain('profile_table.py');
  expect(readFileSync(server.pathOf('temp/debian.csv'))).toEqual(readFileSync(CSV));
}
