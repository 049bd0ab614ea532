import { strFromU8, unzipSync } from 'fflate';
import { createCanvas } from '@napi-rs/canvas';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { docx, pptx, row, shape, xlsx } from '../../../tests/support/documents/open-xml';
import { compound, zipped } from '../../../tests/support/documents/sample';
import { testToolbox } from '../../../tests/support/toolbox';
import { draw } from './draw';

const run = (text: string, tag = 't') =>
  `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`;
const CALIBRI =
  '<w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/></w:rPr></w:rPrDefault></w:docDefaults>';
const CONTRACT = docx(
  `<w:p>${run('A 16-day option after notification')}<w:r><w:br w:type="page"/></w:r></w:p>
  <w:p>${run('Pay in ')}<w:del w:id="1" w:author="Ann">${run('ninety', 'delText')}</w:del><w:ins w:id="2" w:author="Ann">${run('thirty')}</w:ins>${run(' days')}</w:p>`,
  { styles: CALIBRI },
);
const slide = (text: string, isHidden = false) => ({
  shapes: shape('title', `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`),
  isHidden,
});
const DECK = pptx([slide('Opening'), slide('Backup', true), slide('Closing')]);

const sizeOf = (images?: { base64: string }[]) =>
  sharp(Buffer.from(images![0]!.base64, 'base64')).metadata();

test('page gives a Word page, a slide or a sheet as it is laid out', async () => {
  const { call, put } = await testToolbox();
  put('a.docx', CONTRACT);
  put('a.pptx', DECK);
  const rows = Array.from({ length: 100 }, (_, at) => row(at + 1, [`Item ${at + 1}`, at]));
  put('a.xlsx', xlsx({ Costs: { rows: rows.join('') } }));

  const page = await call('ReadFile', { path: 'a.docx', page: 2 });
  expect(page.text).toBe('Pay in thirty days\n[Shown: page 2 of 2]');
  expect((await sizeOf(page.images)).height).toBe(1568);
  expect((await call('ReadFile', { path: 'a.docx', page: 3 })).text).toContain('has 2 pages');

  const shown = await call('ReadFile', { path: 'a.pptx', page: 3 });
  expect(shown.text).toMatch(/Closing\n+\[Shown: slide 3 of 3\]/);
  expect((await sizeOf(shown.images)).width).toBe(1568);

  const top = await call('ReadFile', { path: 'a.xlsx', page: 1 });
  expect(top.text).toContain('[Shown: cells A1:D70]');
  const end = await call('ReadFile', { path: 'a.xlsx', page: 1, startLine: 94 });
  expect(end.text).toMatch(/^\| 90 \|[^]*\[Shown: cells A90:D101\]/);
  expect((await sizeOf(end.images)).height).toBeLessThan((await sizeOf(top.images)).height);
}, 120_000);

test('a data bar with automatic ends is drawn, in proportion from zero', async () => {
  const { call, put } = await testToolbox();
  const id = '{DA7ABA51-0000-0000-0000-000000000001}';
  const x14 = 'xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"';
  const after = `<conditionalFormatting sqref="A1:A2"><cfRule type="dataBar" priority="1">
    <dataBar><cfvo type="min"/><cfvo type="max"/><color rgb="FF0000FF"/></dataBar>
    <extLst><ext ${x14} uri="{B025F937-C7B1-47D3-B67F-A62EFF666E3E}"><x14:id>${id}</x14:id></ext></extLst>
    </cfRule></conditionalFormatting>
    <extLst><ext ${x14} uri="{78C0D931-6437-407d-A8EE-F0AAD7539E65}"><x14:conditionalFormattings>
    <x14:conditionalFormatting xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main">
    <x14:cfRule type="dataBar" id="${id}"><x14:dataBar gradient="0">
    <x14:cfvo type="autoMin"/><x14:cfvo type="autoMax"/></x14:dataBar></x14:cfRule>
    <xm:sqref>A1:A2</xm:sqref></x14:conditionalFormatting></x14:conditionalFormattings></ext></extLst>`;
  const blueIn = async (first: number) => {
    put(`${first}.xlsx`, xlsx({ Fees: { rows: row(1, [first]) + row(2, [8]), after } }));
    const { images } = await call('ReadFile', { path: `${first}.xlsx`, page: 1 });
    const picture = sharp(Buffer.from(images![0]!.base64, 'base64'));
    const rgb = await picture.removeAlpha().raw().toBuffer();
    return rgb.filter((red, at) => at % 3 === 0 && rgb[at + 2]! - red > 60).length;
  };

  expect((await blueIn(4)) / (await blueIn(0))).toBeCloseTo(1.5, 1);
}, 120_000);

test('SavePdf keeps every letter as text, and replaces only a PDF that it is told to', async () => {
  const { call, put } = await testToolbox();
  put('a.docx', CONTRACT);
  put('a.pptx', DECK);
  put('locked.docx', compound({ EncryptedPackage: Buffer.alloc(9) }));
  put('a.txt', 'Plain');
  // Unicode 15 added this script, and no common set of fonts has it.
  put('rare.docx', docx(`<w:p>${run('Sign: \u{1e4d0}')}</w:p>`));
  const read = async () => (await call('ReadFile', { path: 'a.pdf' })).text;

  expect((await call('SavePdf', { path: 'a.docx' })).text).toMatch(/^Created a.pdf/);
  expect(await read()).toMatch(/^\[Page 1 of 2\]\nA 16-day option after notification\n/);
  expect((await call('SavePdf', { path: 'a.pptx' })).text).toContain('a.pdf exists');
  expect((await call('SavePdf', { path: 'a.pptx', to: 'a.pdf' })).text).toMatch(/^Replaced/);
  expect(await read()).toMatch(/Page 1 of 2\W+Opening\W+Page 2 of 2\W+Closing/);

  expect((await call('SavePdf', { path: 'a.pptx', to: 'a.pptx' })).text).toContain('end in .pdf');
  expect((await call('SavePdf', { path: 'rare.docx' })).text).toContain('no font for \u{1e4d0}');
  expect((await call('SavePdf', { path: 'locked.docx' })).text).toContain('password');
  expect((await call('SavePdf', { path: 'a.txt', to: 'b.pdf' })).text).toContain('only DOCX');
}, 120_000);

test('a template reads as its design', async () => {
  const { call, put } = await testToolbox();
  const parts = unzipSync(DECK);
  const changed = (part: string, from: string, to: string) => ({
    [part]: strFromU8(parts[part]!).replace(from, to),
  });
  const relation = (type: string, target: string) =>
    `<Relationship Id="${type}" Type="x/${type}" Target="${target}"/>`;
  const files = {
    ...Object.fromEntries(Object.entries(parts).map(([name, data]) => [name, Buffer.from(data)])),
    ...changed('[Content_Types].xml', 'presentation.main', 'template.main'),
    ...changed(
      'ppt/presentation.xml',
      '<p:sldIdLst>',
      '<p:sldMasterIdLst><p:sldMasterId r:id="slideMaster"/></p:sldMasterIdLst>$&',
    ),
    ...changed(
      'ppt/_rels/presentation.xml.rels',
      '</Rel',
      `${relation('slideMaster', 'master.xml')}$&`,
    ),
    'ppt/master.xml': `<sldMaster>${shape('title', '')}<sldLayoutId r:id="slideLayout"/></sldMaster>`,
    'ppt/_rels/master.xml.rels': `<r>${relation('slideLayout', 'layout.xml')}${relation('theme', 'theme.xml')}</r>`,
    'ppt/layout.xml':
      '<sldLayout><cSld name="Cover"><sp><ph type="ctrTitle"/></sp></cSld></sldLayout>',
    'ppt/theme.xml': `<theme><clrScheme><accent1><srgbClr val="0D6E62"/></accent1></clrScheme>
      <majorFont><latin typeface="Georgia"/></majorFont></theme>`,
  };
  put('brand.potx', zipped(files));
  const { text } = await call('ReadFile', { path: 'brand.potx' });
  expect(text).toContain('[Heading font: Georgia]\n\n[Colours: accent1 #0D6E62]');
  expect(text).toContain('| 0 | Cover | 0 ctrTitle 13.9 × 2.5 cm at 0.0, 0.0 cm |');
  expect(text).toMatch(/Opening[^]*To build on a template/);
});

test('drawing a file leaves the fonts as they were for the next, and no browser behind', async () => {
  const width = () =>
    Object.assign(createCanvas(1, 1).getContext('2d'), { font: '20px sans-serif' }).measureText(
      'Alike',
    ).width;
  const before = width();
  const styles = CALIBRI.replaceAll('Calibri', 'Arial');
  await draw(docx(`<w:p>${run('Alike')}</w:p>`, { styles }), { want: 'pdf' });
  expect(width()).toBe(before);
  expect('document' in globalThis).toBe(false);
}, 120_000);
