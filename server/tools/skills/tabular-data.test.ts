import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../tests/support/core-deps';
import { testToolbox, writeTo } from '../../../tests/support/toolbox';
import { installation } from '../../installation';

const python = '/usr/bin/python3';
const SCRIPT = 'tabular-data/scripts/profile_table.py';

function profile(content: string) {
  const path = writeTo(join(scratchFolder(), 'table.csv'), content);
  const script = join(installation.skillsFolder, SCRIPT);
  const env = { LC_ALL: 'C', PYTHONUTF8: '0', PYTHONCOERCECLOCALE: '0' };
  return execFileSync(python, ['-B', script, path], { encoding: 'utf8', env });
}

test("the code that it prints loads a spreadsheet's German export right", async () => {
  const { put, run, call, layout } = await testToolbox({ python });
  const lines = [
    'Umsätze 2026;;;;',
    'Stand:;31.12.2026;;;',
    ';;;;',
    'Datum;PLZ;Land;Betrag;Gewicht',
    '03.04.2026;01067;NA;1.234,50 €;1,5',
    '05.04.2026;80331;"DE; Süd";-12,25 €;n/a',
    'Summe;;;1.222,25 €;1,5',
    ';;;;',
  ];
  put('export.csv', iconv.encode(lines.join('\r\n'), 'windows-1252'));

  const command = `python ${join(layout.systemSkills, SCRIPT)} export.csv`;
  expect((await run(command)).text).toContain('it is not utf-8 text. ReadFile names its encoding');
  const read = await call('ReadFile', { path: 'export.csv' });
  const { text } = await run(`${command} --encoding ${/Encoding: ([\w-]+)/.exec(read.text)![1]}`);
  const [, loading] = /\nLoad:\n(.*)\nExit code: 0$/s.exec(text) ?? [];
  const loaded = await call('RunPython', { code: `${loading}\nprint(df.to_csv(index=False))` });

  expect(text).toContain('Rows: 2, and 1 blank');
  expect(text).toContain('Above the table: Umsätze 2026');
  expect(loaded.text.split('\n')).toEqual([
    'Datum,PLZ,Land,Betrag,Gewicht',
    '2026-04-03,01067,NA,1234.5,1.5',
    '2026-04-05,80331,DE; Süd,-12.25,',
    'Exit code: 0',
  ]);
});

test('the code that it prints loads errors, full-width digits and padded names, in any locale', () => {
  const rows = [
    '2026-01-14,Total ,１２,#DIV/0!',
    '２０２６-０２-２０,Zoë,3,0.5',
    'Total,,15,',
    'Source: sales',
  ];
  const report = profile(`Day,Firm,Units,Share\n${rows.join('\n')}\n`);
  const code = `${report.split('Load:\n')[1]}print(df.to_csv(index=False, header=False))`;

  expect(report).toContain('Share holds #DIV/0!, loaded as blank');
  expect(execFileSync(python, ['-X', 'utf8'], { input: code, encoding: 'utf8' }).trim()).toBe(
    '2026-01-14,Total,12,\n2026-02-20,Zoë,3,0.5',
  );
});

test('the code that it prints leaves out units, and makes one of labels that look alike', () => {
  const report = profile('Firm,Weight,\n,kg,\nCafé Zoë,2,\nCafe\u0301\u00a0Zoë,3,\n');
  const code = `${report.split('Load:\n')[1]}print(df.groupby('Firm').sum().to_csv())`;

  expect(report).toContain('row of units, below the header: kg');
  expect(execFileSync(python, ['-X', 'utf8'], { input: code, encoding: 'utf8' }).trim()).toBe(
    'Firm,Weight\nCafé Zoë,5',
  );
});

test.each([
  ['one label in two spellings', 'area,n\nNorth,1\nNORTH.,2\n', "ways: ['NORTH.', 'North']"],
  ['an ambiguous number', 'item;price\ntea;1.234\n', 'price is ambiguous'],
  ['an ambiguous date', 'day,n\n03/04/2026,1\n', 'day is ambiguous'],
  ['the one date that settles it', 'day,n\n03/04/2026,1\n03/14/2026,2\n', "format='%m/%d/%Y'"],
  ['serial dates', 'date,n\n46142,1\n', 'date may hold dates, as spreadsheet serials'],
  ['dates in words', 'when,n\n30 Apr 2026,1\n', 'when may hold dates, as words'],
  ['a total row', 'item,n\ntea,1\nTotal,1\n', 'total row, line 3'],
  ['a row of another width', 'a,b\n1,2\n3,4\n5,6,7\n', 'line 4: 5,6,7'],
  ['a word far down a column', `a,n\n${'x,1\n'.repeat(50_000)}x,<5\n`, "'<9' (1 times)"],
  ['a missing header', '2026-01-01,5\n2026-01-02,6\n', 'Header: none'],
  ['one column of decimal commas', 'price\n1,50\n2,75\n', "price: number; '1,50'"],
  ['a header after a byte order mark', '\ufeffday,n\n03/04/2026,1\n', '- day is ambiguous'],
  ["Excel's sep line", 'sep=|\na|b\n1,5|2\n', "delimiter: '|'; decimal: ','"],
])('reports %s', (_, content, finding) => {
  expect(profile(content)).toContain(finding);
});
