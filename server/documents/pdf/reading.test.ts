import { describe, expect, test } from 'vitest';
import { pdfOf } from '../../../tests/support/documents';
import { tableAt, textAt } from '../../../tests/support/documents/pdf-samples';
import { inReadingOrder } from '../layout/direction';
import { ocrSlot } from '../scanned-pages';
import { reader } from './read-pdf';

const read = (content: string) => reader.markdown(pdfOf([{ content }]), '');
const line = (x1: number, y1: number, x2: number, y2: number) => `${x1} ${y1} m ${x2} ${y2} l S\n`;
const cell = (x: number, top: number, width: number, height: number, ...lines: string[]) =>
  `${x} ${top} ${width} ${-height} re S\n` +
  lines.map((text, at) => textAt(x + 4, top - 13 - 12 * at, text)).join('');
const japanese = (x: number, y: number, text: string) =>
  `BT /J 12 Tf ${x} ${y} Td <${Buffer.from(text, 'utf16le').swap16().toString('hex')}> Tj ET\n`;
const PROSE = 'The committee thanks everybody who brought their tools along during last winter';

async function pixelsOf(content: string, isForOcr = false) {
  const wish = { number: 1, longestSide: 842, extension: '', isForOcr };
  const picture = await reader.picture(pdfOf([{ content }]), wish);
  return picture.greyscale().raw().toBuffer();
}

describe('tables', () => {
  test('a ruled table is read by cell, with its spans and wrapped lines', async () => {
    const markdown = await read(
      [
        cell(50, 800, 80, 40, 'Region') + cell(130, 800, 200, 20, 'Shop'),
        cell(130, 780, 100, 20, 'Town') + cell(230, 780, 100, 20, 'Staff'),
        cell(50, 760, 80, 52, '', 'North') + cell(130, 760, 100, 32, 'Newcastle', 'Upon Tyne'),
        cell(230, 760, 100, 32, '4') + cell(130, 728, 100, 20, 'York') + cell(230, 728, 100, 20),
      ].join(''),
    );
    expect(markdown).toContain('| Region | Shop | Shop |');
    expect(markdown).toContain(
      '| Region | Town | Staff |\n| North | Newcastle Upon Tyne | 4 |\n| North | York |  |',
    );
  });

  test('rows are found where only the columns are ruled', async () => {
    const head = cell(50, 800, 80, 20, 'Item') + cell(130, 800, 80, 20, 'Price');
    const body = cell(50, 780, 80, 32, 'Tea', 'Cake') + cell(130, 780, 80, 32, '2.00', '3.50');
    expect(await read(head + body)).toContain('| Tea | 2.00 |\n| Cake | 3.50 |');
  });

  test('figures that stand apart in one ruled cell point to the picture', async () => {
    const head = cell(50, 800, 80, 20, 'Skater') + cell(130, 800, 160, 20, 'Scores');
    const body = cell(50, 780, 80, 20, 'Ann') + cell(130, 780, 160, 20, '49.88');
    expect(await read(head + body)).not.toContain('unclear');
    expect(await read(head + body + textAt(230, 767, '24.28'))).toContain('unclear');
  });

  test('a name that wraps in a table without rules stays with its figures', async () => {
    const rows = [
      ['Item', 'Out', 'In'],
      ['Rent', '120', '1'],
      ['Repairs to the', '', ''],
      ['roof', '80', '2'],
    ];
    expect(await read(tableAt(800, 13, rows))).toContain('| Repairs to the roof | 80 | 2 |');
  });

  test('cells that were joined by a guess point to the picture', async () => {
    const rows = ['Ann', 'Bo', 'Cy'].flatMap((name) => [
      [name, 'High Street', '12'],
      ['', 'Leeds', ''],
    ]);
    const markdown = await read(tableAt(800, 13, [['Name', 'Address', 'Age'], ...rows]));
    expect(markdown).toContain("check it against the page's picture");
  });

  test('a heading without rules covers its group of columns, or is marked as unclear', async () => {
    const figures = ['North', '1', '2', '3', '4'];
    const repeated = ['Region', 'Plan', 'Real', 'Plan', 'Real'];
    const grouped = await read(tableAt(800, 13, [['', 'Sales', '', 'Costs'], repeated, figures]));
    expect(grouped).toContain('|  | Sales | Sales | Costs | Costs |');
    expect(grouped).not.toContain('unclear');
    const distinct = ['Region', 'Men', 'Women', 'All', 'Shops'];
    const wide = ['', 'Staff who are on the payroll today', '', '', 'Own'];
    expect(await read(tableAt(800, 13, [wide, distinct, figures]))).toContain('unclear');
  });

  test('a short heading over the middle of its columns covers them, or is marked', async () => {
    const body = [
      ['Region', 'Rent', 'Fees', 'Gift', 'Wage', 'Fuel', 'Toll'],
      ['North', ...'123456'],
      ['South', ...'654321'],
    ];
    const under = (top: string[]) => read(`0.6 0 0 0.6 0 0 cm ${tableAt(800, 18, [top, ...body])}`);
    const centred = await under(['', '', 'In', '', '', 'Out']);
    expect(centred).toContain('|  | In | In | In | Out | Out | Out |');
    expect(centred).not.toContain('unclear');
    expect(await under(['', 'In', '', '', 'Out'])).toContain('unclear');
    expect(await under(['', '', '', 'Cost'])).toContain('unclear');
    expect(await under(['', '', '', 'Cost of'])).not.toContain('unclear');
  });

  test('evenly spaced headings stay over their columns', async () => {
    const rows = ['Shop Sales Sales Sales', 'Bath 1 2 3', 'York 4 5 6'].flatMap((row, at) =>
      row
        .split(' ')
        .map((text, column) => textAt(50 + 45 * column + (at && column && 9), 800 - 16 * at, text)),
    );
    expect(await read(rows.join(''))).toContain('| Shop | Sales | Sales | Sales |');
  });

  test('a heading covers the columns whose walls start below it', async () => {
    const walls = [130, 210].map((x) => line(x, 785, x, 750)).join('');
    const rows = ['Rent Fees Tax', '1 2 3'].flatMap((row, at) =>
      row.split(' ').map((text, column) => textAt(54 + 80 * column, 775 - 18 * at, text)),
    );
    const frame = cell(50, 805, 240, 35) + cell(50, 770, 240, 20) + cell(290, 805, 80, 55, 'All');
    expect(await read(frame + walls + textAt(150, 790, 'Paid') + rows.join(''))).toContain(
      '| Paid | Paid | Paid | All |',
    );
  });

  test('a cell of four lines that is centred in its row stays whole', async () => {
    const lines = ['Delivery to the', 'second floor of', 'the building by', 'two people'];
    const content = [
      tableAt(800, 22, [
        ['Code', 'Item', 'Price'],
        ['A-2', 'Screws', '2.40'],
      ]),
      tableAt(738, 0, [['A-3', '', '40.00']]),
      ...lines.map((text, at) => textAt(170, 756 - 12 * at, text)),
    ];
    expect(await read(content.join(''))).toContain(`| A-3 | ${lines.join(' ')} | 40.00 |`);
  });

  test('a column of prose is read before the labels of a figure beside it', async () => {
    const rows = Array.from({ length: 12 }, (_, at) => [
      'and so the text runs on',
      '',
      `Step ${at}`,
    ]);
    expect(await read(tableAt(800, 13, rows))).toContain('runs on\n\nStep 0\nStep 1');
  });

  test.each([
    ['to the right', 360, 'Total'],
    ['to the left', 230, 'Due'],
  ])('a total that is set %s of its figures stays in their column', async (_, x, name) => {
    const prices = ['Price', '96.00', '12.50'].map((text, at) => textAt(300, 800 - 14 * at, text));
    const names = tableAt(800, 14, [['Item', 'Qty'], ['Shelf', '3'], ['Hook', '8'], [name]]);
    const markdown = await read(names + prices.join('') + textAt(x, 758, '108.50'));
    expect(markdown).toContain(`| Hook | 8 | 12.50 |\n| ${name} |  | 108.50 |`);
  });

  test('on a page with no heading, a last sum paid in keeps its own column', async () => {
    const rows = [
      ['Rent', '400'],
      ['Gas', '60'],
      ['Wages', '', '900'],
    ];
    expect(await read(tableAt(800, 14, rows))).toContain('| Wages |  | 900 |');
  });

  test('a letterhead is no heading of the table below it, and a wrapped title is one', async () => {
    const title = textAt(150, 826, 'Oak and', 16) + textAt(150, 808, 'Ash Ltd', 16);
    const address = tableAt(792, 13, [
      ['', 'High Street'],
      ['', 'Leeds'],
      ['Item', 'Qty', 'Price'],
      ['Hook', '8', '12.50'],
    ]);
    expect(await read(title + address)).toContain(
      '## Oak and Ash Ltd\nHigh Street\nLeeds\n\n| Item | Qty | Price |',
    );
  });

  test.each([
    [
      'The river rose over the\nfields in the night.',
      'By morning the road was\nclosed to all traffic.',
    ],
    [
      'Der Verein dankt allen\nHelfern und auch dem\nWirt.',
      'Im Herbst beginnt der\nKurs. Er ist am Montag im\nSaal.',
    ],
  ])('short columns of prose that are drawn across are read down: %j', async (left, right) => {
    const rows = left.split('\n').map((text, at) => [text, '', right.split('\n')[at]!]);
    expect(await read(tableAt(800, 13, rows))).toContain(`${left}\n\n${right}`);
  });

  test('whole sentences side by side, under no heading, point to the picture', async () => {
    const rows = [
      ['We open at nine.', 'The kitchen closes at ten.'],
      ['Dogs are welcome.', 'Please book a table.'],
    ];
    expect(await read(tableAt(800, 13, rows))).toContain('unclear');
  });

  test.each([
    [
      'questions and answers',
      [
        ['Q', 'Where?'],
        ['A', 'At home.'],
        ['Q', 'Since when?'],
        ['A', '2009'],
      ].map((row, at) => [`${at + 7}`, ...row]),
    ],
    [
      "the parties of a court's caption",
      [
        ['Ann Berg,', '\\)', 'No. 20-1234'],
        ['against Bo Dahl', '\\)', 'Complaint'],
      ],
    ],
    ['numbered lines', PROSE.split(' ').map((word, at) => [`${at + 1}`, `${word} and so on`])],
    [
      "a court's numbered lines",
      ['Ann Berg,', 'against', 'Bo Dahl'].map((text, at) => [`${at + 1}`, text, ':']),
    ],
    [
      'chart labels',
      [['80'], ['60', '', '55'], ['40', '38'], ['20'], ['0'], ['', 'May', 'June']].map((row, at) =>
        at ? row : [...row, '', '', '77'],
      ),
    ],
  ])('%s are no table', async (_, rows) => {
    expect(await read(tableAt(800, 16, rows))).not.toContain('|');
  });
});

describe('scripts', () => {
  test.each([
    ['.היום North Star Bank דרך', 'דרך North Star Bank היום.'],
    ['אתמול (ראשון עותק) חיפה', 'חיפה (עותק ראשון) אתמול'],
    ['אתמול )ראשון עותק( חיפה', 'חיפה (עותק ראשון) אתמול'],
    ['صادر AB-2041 العقد', 'العقد AB-2041 صادر'],
    ['He wrote עולם שלום on page 12', 'He wrote שלום עולם on page 12'],
  ])('the line %s is put in reading order', (shown, expected) => {
    expect(inReadingOrder(shown.split(/([ .()])/).filter(Boolean))).toBe(expected);
  });

  test('vertical lines are read downwards, from the right', async () => {
    const columns = ['春の候、皆様', 'です。'].flatMap((text, column) =>
      [...text].map((letter, at) => japanese(300 - 18 * column, 800 - 12 * at, letter)),
    );
    expect(await read(columns.join(''))).toContain('春の候、皆様\nです。');
  });

  test('upright digits keep their place in a vertical line, and a level list stays level', async () => {
    const columns = ['第 12 条 の 3', '2 0 2 7 年 も 続 く'].flatMap((text, column) =>
      text.split(' ').map((square, at) => {
        const [x, y] = [300 - 18 * column, 800 - 12 * at];
        return /\d/.test(square)
          ? textAt(x + 6 - 3 * square.length, y, square, 11)
          : japanese(x, y, square);
      }),
    );
    expect(await read(columns.join(''))).toContain('第12条の3\n2027年も続く');
    const list = ['山田太郎 男', '佐藤花子 女'].flatMap((row, at) =>
      row.split(' ').map((text, column) => japanese(50 + 100 * column, 800 - 13 * at, text)),
    );
    expect(await read(list.join(''))).toContain('| 佐藤花子 | 女 |');
  });

  test('a cluster of several glyphs is read once, with no space after it', async () => {
    const cluster = (x: number, text: string) =>
      `/Span << /ActualText <FEFF${text}> >> BDC ${textAt(x, 800, 'l')}${textAt(x + 2.2, 800, 'm')} EMC\n`;
    expect(await read(cluster(50, '0915093F') + cluster(60.6, '0930093E'))).toContain('\nकिरा\n');
  });

  test('a picture shows Japanese whose font is not in the file', async () => {
    const [one, other] = [
      await pixelsOf(japanese(50, 800, '一')),
      await pixelsOf(japanese(50, 800, '鬱')),
    ];
    const inkOf = (pixels: Buffer) => pixels.filter((value) => value < 200).length;
    expect(inkOf(one)).toBeGreaterThan(0);
    expect(inkOf(other)).toBeGreaterThan(2 * inkOf(one));
  });
});

describe('marks', () => {
  test('a drawn box is ticked by a cross or by a letter', async () => {
    const box = (x: number, label: string) => `${x} 799 9 9 re S\n${textAt(x + 13, 800, label)}`;
    const cross = line(150, 799, 159, 808) + line(150, 808, 159, 799);
    const markdown = await read(
      box(50, 'Yes') + box(150, 'No') + cross + box(250, 'Later') + textAt(251, 800, 'X'),
    );
    expect(markdown).toMatch(/☐ Yes +☒ No +☒ Later/);
  });

  test('a box that is filled in black is ticked, but a bullet or a key is no box', async () => {
    const box = (x: number, y: number, paint: string, label: string) =>
      `q ${paint.replace('#', `${x} ${y - 1} 9 9 re`)} Q\n${textAt(x + 13, y, label)}`;
    const markdown = await read(
      [
        box(50, 800, '# S', 'Yes') + box(150, 800, '# B', 'No'),
        box(250, 800, '0 0 1 rg # f', 'Sales'),
        box(90, 700, '# f', 'First point'),
      ].join(''),
    );
    expect(markdown).toMatch(/☐ Yes +☒ No +Sales/);
    expect(markdown).not.toMatch(/[☐☒] First/);
  });

  test('overprinted words are read once, and double letters twice', async () => {
    const prints = [0, 0.3].map(
      (shift) => textAt(50 + shift, 800, 'Bill 1100') + textAt(50 + shift, 786, 'is due'),
    );
    expect(await read(prints.join(''))).toContain('\nBill 1100\nis due\n');
  });

  test('lines stay apart in a font that claims the room of five', async () => {
    const lines = textAt(50, 800, 'Box 5216 in') + textAt(50, 788, 'Accra North');
    expect(await read(lines.replaceAll('/F', '/T'))).toContain('\nBox 5216 in\nAccra North\n');
  });

  test('a loose accent joins its letter', async () => {
    expect(await read('BT /F 10 Tf 50 800 Td [(caf) -110 (\\302) 443 (e noir)] TJ ET')).toContain(
      'café noir',
    );
  });

  test('a point that is drawn last goes back into its figure', async () => {
    const content = `BT /F 10 Tf 50 800 Td [(1) -278 (9)] TJ ET\n${textAt(55.56, 800, '.')}`;
    expect(await read(content)).toContain('1.9');
  });

  test('a page of wrong letters goes to OCR', async () => {
    const shifted = PROSE.replace(/[a-z]/g, (letter) =>
      String.fromCharCode(letter.charCodeAt(0) - 29),
    ).replaceAll('\\', '');
    expect(await read(textAt(50, 800, shifted))).toBe(
      `[Page 1 of 1, whose text cannot be copied]\n${ocrSlot(1)}\n`,
    );
    expect(
      await read(textAt(50, 800, 'Wszystkie przepisy Szczecin zmrzlina Herbstpflicht strengths')),
    ).toContain('Szczecin');
  });

  test('a mirrored page goes to OCR the right way round', async () => {
    const mirrored = `-1 0 0 1 595 0 cm ${textAt(50, 800, 'Wrong way round')}`;
    expect(await read(mirrored)).toContain(ocrSlot(1));
    const firstInk = (await pixelsOf(mirrored, true)).findIndex((value) => value < 128);
    expect(firstInk % 595).toBeLessThan(150);
  });
});
