import { expect, test } from 'vitest';
import {
  partsOf,
  storedIn,
  withParts,
  withSheetParts,
  workbook,
} from '../../../../tests/support/documents/workbooks';
import type { CellEdit } from '../../jobs';
import { readOffice } from '../read-office';
import { editCells } from './edit-cells';

const SHEET = 'xl/worksheets/sheet1.xml';

function edit(bytes: Buffer, cells: Record<string, CellEdit['value']>) {
  return editCells(
    bytes,
    Object.entries(cells).map(([cell, value]) => ({ cell, value })),
  );
}

test('an edit changes its cell and the results that follow from it, and no other byte', async () => {
  const made = workbook({
    'Q1 plan': { A1: 1, B1: ['=A1*2', 2], C1: ['=MYMACRO(D1)', 9], D1: 4, E1: ['=1/3', 0.33] },
    Other: { A1: 5 },
  });
  const before = withParts(made, {
    'xl/vbaProject.bin': 'macros',
    'xl/charts/chart1.xml': '<c><val><numRef><f>Other!A1</f></numRef></val></c>',
  });
  const { bytes, notes } = await edit(before, { "'q1 PLAN'!$a$1": 320 });
  const sheet = partsOf(before)[SHEET]!.replace('>1<', '>320<').replace('>2<', '>640<');
  expect(partsOf(bytes!)).toEqual({ ...partsOf(before), [SHEET]: sheet });
  expect(notes).toEqual(['Calculated 1 formula', "New results: 'Q1 plan'!B1 = 640"]);
});

test.each([
  ['Sheet9!A1', 1, 'there is no sheet "Sheet9". The sheets are "Data", "Other"'],
  ['A1', 1, 'A1 needs its sheet, as in Data!A1'],
  ['Data!A0', 1, 'is not the address of one cell'],
  ['Data!XFE1', 1, 'is not the address of one cell'],
  ['Data!A1:B2', 1, 'is not the address of one cell'],
  ['Data!B5', 1, 'is part of the merged cells A5:B5. Set A5 instead'],
  ['Data!C2', 1, 'is part of the array formula in C1:C2'],
  ['Data!D1', '=SUM(A1;A2)', 'is not well-formed'],
  ['Data!D1', '=Dta!A1', 'names a sheet that the workbook does not have'],
])('setting %s to %s is refused', async (cell, value, why) => {
  const array = { xml: '<f t="array" ref="C1:C2">A1:A2</f><v>1</v>' };
  const after = '<mergeCells><mergeCell ref="A5:B5"/></mergeCells>';
  const bytes = workbook({ Data: { A1: 1, C1: array }, Other: {} }, { after });
  await expect(edit(bytes, { 'Data!A1': 2, [cell]: value })).rejects.toThrow(why);
});

test('dates become dates, text stays text, and new cells go in their places', async () => {
  const dated = { attributes: 's="1"', xml: '<v>1</v>' };
  const before = workbook({ Data: { B2: 7, D2: dated, B4: 'x' } }, { formats: ['d mmm'] });
  const { bytes, notes } = await edit(before, {
    ...{ A1: '00123', A2: '2026-03-31', B2: '12.50', C2: ' <a> & _x0041_\x01 ', D2: '2026-03-31' },
    ...{ E2: true, A3: "'=not a formula", B4: null, A5: '2026-02-30', B5: '=A2+1' },
  });
  expect(Object.entries(await storedIn(bytes))).toEqual(
    Object.entries({
      ...{ A1: '00123', A2: 46_112, B2: 12.5, C2: ' <a> & _x0041_\x01 ', D2: 46_112, E2: true },
      ...{ A3: '=not a formula', B4: null, A5: '2026-02-30', B5: 46_113 },
    }),
  );
  expect(notes[0]).toContain('Data!A1 is text');
  expect(partsOf(bytes!)[SHEET]).toMatch(
    /r="A1".*r="A2".*r="B2".*r="C2".*r="D2" s="1".*r="A3".*r="B4".*r="A5"/,
  );
  expect((await readOffice(bytes!, 'a.xlsx')).markdown).toContain('| 2 | 2026-03-31 | 12.5 |');
});

test('the other cells of a shared formula keep it, and the chain that names the cell is dropped', async () => {
  const shared = (text: string) => ({ xml: `<f t="shared" si="0">${text}</f><v>2</v>` });
  const made = workbook({ Data: { A1: 1, B1: shared('A1*$A$1*2'), A2: 1, B2: shared('') } });
  const chain = '<calcChain><c r="B1" i="1"/><c r="B2"/></calcChain>';
  const before = withParts(made, { 'xl/calcChain.xml': chain });
  const parts = partsOf((await edit(before, { B1: 5, A2: 4 })).bytes!);
  expect(parts[SHEET]).toContain('<f>A2*$A$1*2</f><v>8</v>');
  expect(Object.keys(parts)).not.toContain('xl/calcChain.xml');
  expect(partsOf((await edit(before, { A2: 4 })).bytes!)['xl/calcChain.xml']).toBe(chain);
});

test("a table's header is renamed in the table and in formulas", async () => {
  const table =
    '<table displayName="T" ref="A1:B2"><tableColumns><tableColumn name="Net"/><tableColumn name="Tax"/></tableColumns></table>';
  const made = workbook({
    Data: { A1: 'Net', B1: 'Tax', D1: ['=SUM(T[Net])', 10], A2: 10, B2: 0 },
  });
  const before = withSheetParts(made, { 'xl/tables/1.xml': table });
  const { bytes } = await edit(before, { A1: 'Net & fees', B2: '=[@[Net & fees]]/5' });
  expect(partsOf(bytes!)['xl/tables/1.xml']).toBe(table.replace('Net', 'Net &amp; fees'));
  expect(partsOf(bytes!)[SHEET]).toContain('SUM(T[Net &amp; fees])');
  expect(partsOf(bytes!)[SHEET]).toContain('<f>T[[#This Row],[Net &amp; fees]]/5</f><v>2</v>');
  await expect(edit(before, { A1: 'tax' })).rejects.toThrow('text that no other header has');
});

test('a header with an apostrophe is renamed whole', async () => {
  const table = `<table displayName="T" ref="A1:A2"><tableColumns><tableColumn name="Bo's pay"/></tableColumns></table>`;
  const made = workbook({ Data: { A1: "Bo's pay", A2: 10 } });
  const { bytes } = await edit(withSheetParts(made, { 'xl/tables/1.xml': table }), { A1: 'Pay' });
  expect(partsOf(bytes!)['xl/tables/1.xml']).toBe(table.replace("Bo's pay", 'Pay'));
});

test('nothing spills across merged cells', async () => {
  const after = '<mergeCells><mergeCell ref="A3:C3"/></mergeCells>';
  const { bytes } = await edit(workbook({ Data: { A1: 1 } }, { after }), { B1: '=SEQUENCE(4)' });
  expect(await storedIn(bytes)).toEqual({ A1: 1, B1: '#VALUE!' });
});

test('an array formula that is replaced leaves no trace in its other cells', async () => {
  const array = { xml: '<f t="array" ref="A1:A2" ca="1">TODAY()</f><v>1</v>' };
  const made = workbook({ Data: { A1: array, A2: { xml: '<f ca="1"/><v>1</v>' } } });
  expect(partsOf((await edit(made, { A1: 5 })).bytes!)[SHEET]).not.toContain('<f');
});

test('a spill grows and shrinks with its input', async () => {
  const made = workbook({ Data: { A1: 2, C1: ['=SUM(B:B)', 0] } });
  const two = await edit(made, { B1: '=SEQUENCE(A1)' });
  const four = await edit(two.bytes!, { A1: 4 });
  expect(await storedIn(four.bytes)).toMatchObject({ B4: 4, C1: 10 });
  expect(await storedIn((await edit(four.bytes!, { A1: 1 })).bytes)).toMatchObject({
    B2: null,
    C1: 1,
  });
});
