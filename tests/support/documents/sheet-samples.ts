import { utils, write, type BookType } from '@e965/xlsx';
import { xlsWithFonts } from './binary';
import { annotation, cell, openDocument, tableRow } from './open-document';
import { row, xlsx } from './open-xml';
import { FACTS, type Sample } from './sample';

const styled = (style: number, value: number): [string, string] => [
  `s="${style}"`,
  `<v>${value}</v>`,
];
const SHOWN = ['4.25%', '02134', /€ ?1,234\.50|1,234\.50 ?€/, '2025-03-17'];
const FORMATS = ['0.00%', '00000', '#,##0.00\\ [$€-407]', 'dd/mm/yyyy'];
const VALUES = [0.0425, 2134, 1234.5, 45733];

function older(bookType: BookType, isAnnotated: boolean) {
  const sheet = utils.aoa_to_sheet([
    ['Rate', 'Postcode', 'Sum', 'Paid'],
    VALUES.map((v, at) => ({ t: 'n', v, z: FORMATS[at] })),
    ['Müller Bau'],
  ]);
  const book = utils.book_new(sheet, 'Ledger');
  if (isAnnotated) {
    sheet.A3.l = { Target: 'https://example.org/terms' };
    sheet.A3.c = [{ a: 'Auditor', t: 'Excludes the refund' }];
    utils.book_append_sheet(book, utils.aoa_to_sheet([['Margin']]), 'Costs');
    book.Workbook = { Sheets: [{ Hidden: 0 }, { Hidden: 1 }] };
  }
  return write(book, { type: 'buffer', bookType }) as Buffer;
}

const ods = (rows: string, styles = '', more = '') =>
  openDocument(
    'spreadsheet',
    `<table:table table:name="Data"><table:table-column table:number-columns-repeated="4"/>${rows}</table:table>${more}`,
    { styles },
  );

export const SHEET_SAMPLES: Sample[] = [
  {
    name: 'plain.xlsx',
    make: () =>
      xlsx({
        Data: { rows: row(1, ['Item', 'In', 'Out']) + row(2, ['Tea &amp; cake', ['', ''], 12.5]) },
      }),
    has: [/Tea \\?& cake *\|[^|\d]*\| *12\.5/],
  },
  {
    name: 'formats.xlsx',
    make: () =>
      xlsx(
        {
          Data: {
            rows:
              row(1, ['Rate', 'Postcode', 'Sum', 'Paid']) +
              row(
                2,
                VALUES.map((value, at) => styled(at + 1, value)),
              ),
          },
        },
        { formats: FORMATS },
      ),
    has: SHOWN,
  },
  {
    name: 'epoch-1904.xlsx',
    make: () =>
      xlsx(
        { Data: { rows: row(1, ['Shipped']) + row(2, [styled(1, 44271)]) } },
        { formats: ['m/d/yy'], settings: 'date1904="true"' },
      ),
    has: ['2025-03-17'],
  },
  {
    name: 'times.xlsx',
    make: () =>
      xlsx(
        {
          Data: {
            rows:
              row(1, ['Start', 'Worked', 'Era', 'End']) +
              row(2, [
                styled(1, 0.395833333333333),
                styled(2, 1.5625),
                styled(3, 45733),
                ['t="d" s="1"', '<v>17:45:00</v>'],
              ]),
          },
        },
        { formats: ['h:mm AM/PM', '[h]:mm', '[$-411]ggge"年"m"月"d"日"'] },
      ),
    has: ['9:30', '37:30', '2025-03-17', '17:45'],
    lacks: ['1899', '1900'],
  },
  {
    name: 'digits.xlsx',
    make: () =>
      xlsx(
        {
          Data: {
            rows:
              row(1, ['Rounded', 'Account', 'Sum']) +
              row(2, [styled(1, 3.14159), 123456789012345, 0.1 + 0.2]),
          },
        },
        { formats: ['0.0'] },
      ),
    has: ['3.14159', '123456789012345'],
    lacks: ['0.30000'],
  },
  {
    name: 'hidden.xlsx',
    make: () =>
      xlsx({
        Quote: {
          rows:
            row(1, ['Item', 'Price']) +
            row(2, ['Old desk', 275], 'hidden="1"') +
            row(3, ['Lamp', 40]),
        },
        Costs: { rows: row(1, ['Margin']), state: 'hidden' },
      }),
    has: ['Lamp', /hidden.*Old desk|Old desk.*hidden/i, /Costs.*hidden/i],
  },
  {
    name: 'remarks.xlsx',
    make: () =>
      xlsx({
        Data: {
          rows: row(1, ['First half']) + row(2, ['Terms', 5120]),
          after:
            '<mergeCells><mergeCell ref="A1:B1"/></mergeCells><hyperlinks><hyperlink ref="A2" r:id="link"/></hyperlinks>',
          notes: '<comment ref="B2" authorId="0"><text><t>Excludes the refund</t></text></comment>',
        },
      }),
    has: [
      'Excludes the refund',
      'https://example.org/terms',
      /merged|colspan|First half.*First half/i,
    ],
  },
  {
    name: 'uncalculated.xlsx',
    make: () =>
      xlsx({
        Data: { rows: row(1, ['Net', 'Gross']) + row(2, [100, ['', '<f>A2*1.2</f><v></v>']]) },
      }),
    has: [/A2\\?\*1\.2|120/],
  },
  {
    name: 'reading-aid.xlsx',
    make: () =>
      xlsx(
        { Data: { rows: row(1, ['City']) + row(2, [['t="s"', '<v>0</v>']]) } },
        { strings: '<si><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></si>' },
      ),
    has: ['東京'],
    lacks: ['東京トウキョウ'],
  },
  ...(['xls', 'xlsb'] as const).flatMap((type) => [
    { name: `formats.${type}`, make: () => older(type, false), has: [...SHOWN, 'Müller Bau'] },
    {
      name: `remarks.${type}`,
      make: () => older(type, true),
      has: ['Excludes the refund', 'https://example.org/terms', /Costs.*hidden/i],
    },
  ]),
  { name: 'marks.xls', make: xlsWithFonts, has: [FACTS.raised, /~~450~~|450.{0,10}struck/] },
  { name: 'xml-2003.xls', make: () => older('xlml', false), has: [...SHOWN, 'Müller Bau'] },
  {
    name: 'web-export.xls',
    make: () =>
      Buffer.from(
        '<html><body><table><tr><th>Payee<th>In<th>Out<tr><td>Müller Bau<td><td>812.50</table></body></html>',
      ),
    has: [/Müller Bau *\| *\| *812\.50/],
  },
  {
    name: 'formats.ods',
    make: () =>
      ods(
        tableRow(
          cell('4.25%', 'office:value-type="percentage" office:value="0.0425"') +
            cell('02134', 'office:value-type="float" office:value="2134"') +
            cell(
              '€1,234.50',
              'office:value-type="currency" office:currency="EUR" office:value="1234.5"',
            ) +
            cell('17.03.25', 'office:value-type="date" office:date-value="2025-03-17"'),
        ),
      ),
    has: SHOWN,
  },
  {
    name: 'repeats.ods',
    make: () =>
      ods(
        tableRow(
          cell(
            '7',
            'table:number-columns-repeated="3" office:value-type="float" office:value="7"',
          ) + cell('End'),
        ) +
          tableRow(
            '<table:table-cell table:number-columns-repeated="16384"/>',
            'table:number-rows-repeated="1048575"',
          ),
      ),
    has: [/(7 *\| *){3}End/],
  },
  {
    name: 'remarks.ods',
    make: () =>
      ods(
        tableRow(cell('Total', undefined, annotation('Excludes the refund'))) +
          tableRow(cell('Old desk'), 'table:visibility="collapse"'),
        '<style:style style:name="off" style:family="table"><style:table-properties table:display="false"/></style:style>',
        `<table:table table:name="Costs" table:style-name="off">${tableRow(cell('Margin'))}</table:table>`,
      ),
    has: ['Excludes the refund', /hidden.*Old desk|Old desk.*hidden/i, /Costs.*hidden/i],
  },
];
