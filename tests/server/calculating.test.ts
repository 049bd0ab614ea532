import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { TurnSummary } from '#protocol/history';
import { storedIn, workbook } from '../support/documents/workbooks';
import { callToolAt } from '../support/read-file';
import { testServer } from '../support/test-server';

test("a step's workbook is calculated within the step, and someone else's only for reading", async () => {
  const server = await testServer();
  const call = async (name: string, input: object) => (await callToolAt(server, name, input)).text;
  const run = (command: string) => call('ExecuteCommand', { command });
  const bytesAt = (path: string) => readFileSync(server.pathOf(path));
  const theirs = workbook({ Data: { A1: 1, B1: '=A1*2' } });
  const ours = workbook({ Data: { A1: 2, B1: '=A1*2', C1: '=1/0' } });
  writeFileSync(server.pathOf('theirs.xlsx'), theirs);
  writeFileSync(server.pathOf('ours.txt'), ours.toString('base64'));

  expect(await call('ReadFile', { path: 'theirs.xlsx' })).toContain('2 [Formula: =A1*2]');
  await run('cp theirs.xlsx copy.xlsx && cp theirs.xlsx moved.xlsx && rm theirs.xlsx');
  await run('cp copy.xlsx plan.xlsx');
  for (const name of ['copy', 'moved', 'plan']) expect(bytesAt(`${name}.xlsx`)).toEqual(theirs);

  expect(await run('base64 -d ours.txt > plan.xlsx')).toContain('Errors: Data!C1 (#DIV/0!)');
  expect((await storedIn(bytesAt('plan.xlsx'))).B1).toBe(4);
  const [turn] = await server.json<TurnSummary[]>('GET', '/api/turns');
  await server.json('POST', `/api/turns/${turn!.runId}/undo`, {});
  expect(bytesAt('plan.xlsx')).toEqual(theirs);

  const edit = (cell: string) =>
    call('EditCells', { path: 'plan.xlsx', cells: [{ cell, value: 320 }] });
  expect(await edit('Nowhere!A1')).toContain('Nothing was changed');
  expect(bytesAt('plan.xlsx')).toEqual(theirs);
  expect(await edit('Data!A1')).toBe(
    'Set 1 cell in plan.xlsx\nCalculated 1 formula\nNew results: Data!B1 = 640',
  );
  expect((await storedIn(bytesAt('plan.xlsx'))).B1).toBe(640);
});
