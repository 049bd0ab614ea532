import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { docx, pptx, row, shape, xlsx } from '../../../tests/support/documents/open-xml';
import { inventoryOf } from './inventory';
import { lossesBetween } from './losses';

const TEXT = '<w:p><w:r><w:t>Fish and chips</w:t></w:r></w:p>';
const lossesOf = async (extension: string, ...versions: (Buffer | Promise<Buffer>)[]) => {
  const [before, after] = await Promise.all(
    versions.map(async (bytes) => inventoryOf(await bytes, extension)),
  );
  return lossesBetween(before, after!);
};
async function changed(
  file: Promise<Buffer>,
  part: string,
  change: (xml: string) => string | undefined,
) {
  const { [part]: old, ...rest } = unzipSync(await file);
  const xml = change(strFromU8(old!));
  return Buffer.from(zipSync(xml === undefined ? rest : { ...rest, [part]: strToU8(xml) }));
}

test('names what a workbook, a Word file or a deck has lost', async () => {
  const rules = (count: number) =>
    `<dataValidations>${'<dataValidation/>'.repeat(count)}</dataValidations>`;
  const rich = xlsx({
    Plan: {
      rows: row(1, [['', '<f>B1</f><v>1</v>']]),
      after: rules(3) + '<sparkline/>'.repeat(5),
      notes: '<comment/><comment/>',
    },
  });
  const link = '<w:p><w:hyperlink r:id="link"/><w:ins/></w:p>';
  const slide = { shapes: shape('title', '') };

  expect(
    (await lossesOf('.xlsx', rich, xlsx({ Plan: { rows: row(1, [1]), after: rules(2) } }))).dropped,
  ).toEqual(['its formula', '1 of 3 validation rules', 'all 5 sparklines', 'both comments']);
  expect((await lossesOf('.docx', docx(link), docx(TEXT))).dropped).toEqual([
    'its link',
    'its tracked change',
  ]);
  expect((await lossesOf('.pptx', pptx([slide, slide]), pptx([slide]))).dropped).toEqual([
    '1 of 2 slides',
    '1 of 2 shapes or text boxes',
  ]);
});

test('a new name, other wording and a stand-in for older programs are no loss', async () => {
  const twice =
    '<AlternateContent><Choice><control/></Choice><Fallback><control/></Fallback></AlternateContent>';
  const before = xlsx({ Plan: { rows: row(1, ['old']), after: twice } });
  const after = xlsx({ Renamed: { rows: row(2, [7]), after: '<control/>' } });

  expect(await lossesOf('.xlsx', before, after)).toEqual({ dropped: [] });
});

test('a data bar counts once, though Excel writes it in two places', async () => {
  const bar = '<cfRule type="dataBar" priority="1"/>';
  const book = (after: string) => xlsx({ Plan: { rows: row(1, [1]), after } });
  const before = book(`${bar}<ext><cfRule type="dataBar" id="1"/></ext>`);

  expect((await lossesOf('.xlsx', before, book(bar))).dropped).toEqual([]);
  expect((await lossesOf('.xlsx', before, book(''))).dropped).toEqual(['its conditional format']);
});

test.each([
  [
    /document\.xml: /,
    () => changed(docx(TEXT), 'word/document.xml', (xml) => xml.replace(' and ', ' & ')),
  ],
  [/unbound namespace prefix/, () => docx('<v:shape/>')],
  [/rId9 is not among/, () => docx('<w:hyperlink r:id="rId9"/>')],
  [
    /header\.xml is missing/,
    () => changed(docx(TEXT, { header: '' }), 'word/header.xml', () => undefined),
  ],
  [
    /another type than \.docx/,
    () =>
      changed(docx(TEXT), '[Content_Types].xml', (xml) =>
        xml.replace('document.main', 'template.main'),
      ),
  ],
  [/list of contents/, async () => (await docx(TEXT)).subarray(0, 300)],
  [/no Office file/, () => Buffer.from('Dear Ann')],
])('finds the fault %s, unless the file had it before', async (fault, make) => {
  expect((await lossesOf('.docx', docx(TEXT), make())).fault).toMatch(fault);
  expect((await lossesOf('.docx', make(), make())).fault).toBeUndefined();
});
