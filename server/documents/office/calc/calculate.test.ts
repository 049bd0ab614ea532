import { strToU8, zipSync, type Zippable } from 'fflate';
import { expect, test } from 'vitest';
import {
  partsOf,
  storedIn,
  withParts,
  withSheetParts,
  workbook,
  type Cells,
} from '../../../../tests/support/documents/workbooks';
import { readOffice } from '../read-office';
import { fillResults, updateResults } from './calculate';

const SHEET = 'xl/worksheets/sheet1.xml';
const read = async (bytes: Buffer) => (await readOffice(bytes, 'a.xlsx')).markdown;

function update(cells: Cells, before?: Cells) {
  return updateResults(workbook({ Data: cells }), before && workbook({ Data: before }));
}

test('errors are named, and a formula that cannot be done is left empty with what needs it', async () => {
  const { notes, bytes } = await update({
    ...{ A1: 2, B1: '=A1*2', C1: '=1/0', D1: '=MYMACRO(A1)', E1: '=IFERROR(D1,0)' },
    ...{ C2: '=1/0', D2: '=E2', E2: '=D2' },
  });
  expect(await storedIn(bytes)).toMatchObject({
    B1: 4,
    C1: '#DIV/0!',
    D1: undefined,
    E1: undefined,
    D2: undefined,
  });
  expect(notes[0]).toBe('Calculated 3 formulas');
  expect(notes[1]).toBe('Errors: Data!C1:C2 (#DIV/0!)');
  expect(notes[2]).toMatch(
    /D1 \(MYMACRO is not.*E1 \(it needs Data!D1.*E2 \(it is part of a circular/,
  );
  expect(partsOf(bytes!)['xl/workbook.xml']).toContain('<calcPr fullCalcOnLoad="1"/>');
});

test('results that a script dropped come back as Excel stored them, unless the change reaches them', async () => {
  const formulas = {
    B1: '=MYMACRO(A1)',
    C1: '=B1+1',
    B2: '=MYMACRO(A2)',
    C2: '=B2+1',
    B3: '=RAND()',
  };
  const before = Object.fromEntries(Object.entries(formulas).map(([at, text]) => [at, [text, 7]]));
  const { bytes } = await update({ A1: 1, A2: 5, ...formulas }, {
    A1: 1,
    A2: 2,
    ...before,
  } as Cells);
  expect(await storedIn(bytes)).toMatchObject({
    B1: 7,
    C1: 7,
    B2: undefined,
    C2: undefined,
    B3: 7,
  });
});

test('a stale result is replaced, with or without a version before', async () => {
  const stale: Cells = { A1: 5, B1: ['=A1*2', 2], C1: ['=MYMACRO(A1)', 2] };
  for (const before of [{ ...stale, A1: 1 }, undefined]) {
    expect(await storedIn((await update(stale, before)).bytes)).toEqual({
      A1: 5,
      B1: 10,
      C1: undefined,
    });
  }
});

test('a name that now means other cells has its formulas calculated again', async () => {
  const named = (range: string) =>
    workbook(
      { Data: { A1: 1, B1: 2, C1: ['=SUM(All)', 1] } },
      { names: `<definedName name="All">Data!${range}</definedName>` },
    );
  const { bytes } = await updateResults(named('$A$1:$B$1'), named('$A$1'));
  expect((await storedIn(bytes)).C1).toBe(3);
});

test('a new workbook whose results hold is left as it is', async () => {
  const { bytes, notes } = await update({
    A1: 1,
    B1: ['=A1*2', 2],
    C1: ['=NOW()', 9],
    D1: ['=MYMACRO(A1)', 3],
  });
  expect(bytes).toBeUndefined();
  expect(notes.join()).toMatch(/could not be checked: Data!D1/);
});

test('what Excel saved is left as it is, unless a tool has replaced a part since', async () => {
  const parts = partsOf(workbook({ Data: { A1: 5, B1: ['=A1*2', 2] } }));
  const savedByExcel = (sheetDate: string) => {
    const files: Zippable = {};
    for (const name of ['[Content_Types].xml', ...Object.keys(parts)]) {
      const mtime = name === SHEET ? sheetDate : '1980-01-02';
      files[name] = [strToU8(parts[name] ?? ''), { mtime, extra: { 0xa220: new Uint8Array(8) } }];
    }
    return Buffer.from(zipSync(files));
  };
  expect(await updateResults(savedByExcel('1980-01-02'))).toEqual({ notes: [] });
  expect(await storedIn((await updateResults(savedByExcel('2026-03-31'))).bytes)).toMatchObject({
    B1: 10,
  });
});

test("a library's placeholder of 0 is no result, but a calculated 0 is", async () => {
  const made = workbook({ Data: { A1: 1, B1: ['=A1*2', 0], C1: ['=A1-1', 0] } });
  const main = partsOf(made)['xl/workbook.xml']!.replace(
    '</sheets>',
    '</sheets><calcPr fullCalcOnLoad="1"/>',
  );
  const { bytes } = await updateResults(withParts(made, { 'xl/workbook.xml': main }));
  expect(await storedIn(bytes)).toEqual({ A1: 1, B1: 2, C1: 0 });
  expect((await fillResults(bytes!)).bytes).toBeUndefined();
});

test('a formula as it is typed gets its prefixes, and spills where others can read it', async () => {
  const { bytes, notes } = await update({
    ...{
      A1: 3,
      B1: '=SUM(C1:C9)',
      C1: '=SORT(A1:A3)',
      D1: '=LET(n,SUM(C1#),n*2)',
      E1: '=SEQUENCE(2)',
    },
    ...{ A2: 1, E2: 'in the way', A3: 2 },
  });
  expect(await storedIn(bytes)).toMatchObject({ B1: 6, C1: 1, C2: 2, C3: 3, D1: 12 });
  expect(notes[1]).toBe('Errors: Data!E1 (#SPILL!)');
  const parts = partsOf(bytes!);
  expect(parts[SHEET]).toContain('cm="1"><f t="array" ref="C1:C3">_xlfn._xlws.SORT(A1:A3)</f>');
  expect(parts[SHEET]).toContain('_xlfn.LET(_xlpm.n,SUM(_xlfn.ANCHORARRAY(C1)),_xlpm.n*2)');
  expect(parts['xl/metadata.xml']).toContain('XLDAPR');
  expect(parts['[Content_Types].xml']).toContain('/xl/metadata.xml');
});

test("a range that is filled down where one value is wanted gives that row's", async () => {
  const { bytes } = await update({ A1: 1, B1: '=A$1:A$2*2', A2: 2, B2: '=A$1:A$2*2' });
  expect(await storedIn(bytes)).toMatchObject({ B1: 2, B2: 4 });
});

test('a chain of 5,000 formulas that each need the next is calculated', async () => {
  const chain = Array.from({ length: 5000 }, (_, at) => [`A${at + 1}`, `=A${at + 2}+1`]);
  expect((await storedIn((await update(Object.fromEntries(chain))).bytes)).A1).toBe(5000);
});

test('a chart gets its own copy of the results and labels', async () => {
  const chart = `<chartSpace><cat><numRef><f>Data!$A$1:$A$2</f></numRef></cat><val><numRef><f>'Data'!$B$1:$B$2</f></numRef></val></chartSpace>`;
  const made = workbook({ Data: { A1: 'R&D', B1: 2, A2: 'Rent', B2: '=B1*2' } });
  const { bytes } = await updateResults(withParts(made, { 'xl/charts/chart1.xml': chart }));
  const copy = partsOf(bytes!)['xl/charts/chart1.xml'];
  expect(copy).toContain('<strCache><ptCount val="2"/><pt idx="0"><v>R&amp;D</v></pt>');
  expect(copy).toContain('<pt idx="1"><v>4</v></pt></numCache></numRef></val>');
});

test("a chart's placeholders are replaced, though the results are as they were", async () => {
  const chart = (point: number) => ({
    'xl/charts/chart1.xml': `<c><val><numRef><f>Data!$B$1</f><numCache><pt idx="0"><v>${point}</v></pt></numCache></numRef></val></c>`,
  });
  const before = withParts(workbook({ Data: { A1: 2, B1: ['=A1*2', 4] } }), chart(4));
  const again = withParts(workbook({ Data: { A1: 2, B1: '=A1*2' } }), chart(0));
  for (const { bytes } of [await updateResults(again, before), await fillResults(again)]) {
    expect(partsOf(bytes!)['xl/charts/chart1.xml']).toContain('<v>4</v>');
  }
});

test('reading calculates what is missing, and shows a formula once for its run', async () => {
  const text = await read(
    workbook({
      Data: {
        ...{ A1: 1, B1: { xml: '<f t="shared" si="0" ref="B1:B2">A1*2</f>' }, C1: ['=B1+1', 99] },
        ...{ A2: 2, B2: { xml: '<f t="shared" si="0"/>' }, C2: '=MYMACRO(A2)' },
        ...{ A3: 3, B3: '=A3*2' },
      },
    }),
  );
  expect(text).toContain('| 1 | 1 | 2 [Formula: =A1*2, filled over B1:B3] | 99 [Formula: =B1+1] |');
  expect(text).toContain('| 2 | 2 | 4 | =MYMACRO(A2) [Formula: not calculated] |\n| 3 | 3 | 6 |');
});

test('reading names rules, sparklines, pivots and the fills that stand out', async () => {
  const after = `<conditionalFormatting sqref="B1:B9"><cfRule type="cellIs" operator="greaterThan"><formula>5</formula></cfRule></conditionalFormatting>
    <dataValidations><dataValidation type="list" sqref="A1:A9"><formula1>"Ann,Bo"</formula1></dataValidation></dataValidations>
    <extLst><ext><sparkline><f>Data!B1:B2</f><sqref>C1</sqref></sparkline></ext></extLst>`;
  const red = { attributes: 's="1"', xml: '<v>40</v>' };
  const made = withSheetParts(workbook({ Data: { A1: 40, B1: 40, A2: red, B2: red } }, { after }), {
    'xl/pivotTables/1.xml': '<p><location ref="E1:F4"/><dataField name="Sum of Hours"/></p>',
  });
  const fills =
    '<fills><fill/><fill><patternFill><fgColor rgb="FFFFC7CE"/></patternFill></fill></fills>';
  const styles = `<styleSheet>${fills}<cellXfs><xf/><xf fillId="1"/></cellXfs></styleSheet>`;
  const text = await read(withParts(made, { 'xl/styles.xml': styles }));
  expect(text).toContain('| 1 | 40 | 40 |\n| 2 | 40 [Style: light red fill in A2:B2] | 40 |');
  expect(text).toContain('[Pivot table: E1:F4, Sum of Hours');
  expect(text).toContain('[Sparkline: C1 of Data!B1:B2]');
  expect(text).toContain('[Validation: A1:A9 list "Ann,Bo"]');
  expect(text).toContain('[Conditional format: B1:B9 cell is greater than 5]');
});
