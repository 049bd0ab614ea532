import { pdfOf } from '../documents';
import { FACTS, type Sample } from './sample';

export const textAt = (x: number, y: number, text: string, size = 10) =>
  `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

export const tableAt = (top: number, step: number, rows: string[][]) =>
  rows
    .flatMap((cells, row) =>
      cells.map((text, at) => text && textAt(50 + at * 120, top - row * step, text)),
    )
    .join('');

const page = (content: string, annotations?: string) => () => pdfOf([{ content, annotations }]);
const LEFT = [
  'The river rose over the low',
  'fields during the night, and',
  'the cattle were moved uphill.',
];
const RIGHT = [
  'By morning the road was',
  'closed to all of the traffic',
  'that came from the north.',
];
const PROSE = [...LEFT, ...RIGHT, ...LEFT]
  .map((line, at) => textAt(50, 800 - 14 * at, line))
  .join('');
const HEAD = ['Date', 'Details', 'Paid out', 'Paid in'];
const pictureAt = (place: string) => `q ${place} cm BI /W 1 /H 1 /BPC 8 /CS /G ID \0 EI Q\n`;
const wide = (text: string) => `<${Buffer.from(text, 'utf16le').swap16().toString('hex')}>`;

export const PDF_SAMPLES: Sample[] = [
  {
    name: 'columns.pdf',
    make: page(
      LEFT.map(
        (line, at) => textAt(50, 800 - 14 * at, line) + textAt(300, 800 - 14 * at, RIGHT[at]!),
      ).join(''),
    ),
    has: [/river rose[^]*cattle were moved[^]*By morning[^]*from the north/],
  },
  {
    name: 'statement.pdf',
    make: page(
      tableAt(800, 16, [HEAD, ['3 May', 'Rent', '120.00', ''], ['4 May', 'Wages', '', '340.00']]),
    ),
    has: [/Rent *\| *120\.00/, /Wages *\| *\| *340\.00/],
  },
  {
    name: 'lone-total.pdf',
    make: page(
      tableAt(800, 26, [HEAD, ['3 May', 'Rent', '120.00', '5.00'], ['', '', '', '340.00']]),
    ),
    has: [/(\| *){4}340\.00/],
  },
  {
    name: 'marks.pdf',
    // As LibreOffice draws them: a line through half of a word, and a small 6 no higher than the 10.
    make: page(
      `${textAt(50, 800, '450380 for 10')} 50 803 m 66.7 803 l S ${textAt(111.7, 803.3, '6', 5.8)}`,
    ),
    has: [FACTS.struck, FACTS.raised],
    lacks: ['450380'],
  },
  {
    name: 'form.pdf',
    make: page(
      textAt(50, 800, 'Application'),
      `<< /Subtype /Widget /FT /Tx /T (Name) /V (Zoe Park) /Rect [50 700 200 720] >>`,
    ),
    has: ['Zoe Park'],
  },
  {
    name: 'typed-on.pdf',
    make: page(
      PROSE,
      `<< /Subtype /FreeText /Contents (Paid on 3 May) /Rect [50 500 200 520] >>
       << /Subtype /Text /T (Ann) /Contents (Query this) /Rect [300 500 320 520] >>`,
    ),
    has: ['Paid on 3 May', 'Query this'],
  },
  {
    name: 'link.pdf',
    make: page(
      textAt(50, 800, 'See the terms'),
      '<< /Subtype /Link /Rect [48 796 120 812] /A << /S /URI /URI (https://example.org/terms) >> >>',
    ),
    has: ['https://example.org/terms'],
  },
  {
    name: 'japanese.pdf',
    make: page(`BT /J 10 Tf 50 800 Td [${wide('領収書 ')} 700 ${wide('山田')}] TJ ET`),
    has: [/領収書\s山田/],
  },
  {
    name: 'picture.pdf',
    make: page(PROSE + pictureAt('200 0 0 150 50 400')),
    has: ['river rose', /picture|image|!\[/i],
  },
  {
    name: 'stamped-scan.pdf',
    make: page(pictureAt('595 0 0 842 0 0') + textAt(400, 20, 'Made with PocketCam')),
    has: [/scan|OCR|picture|image|!\[/i],
  },
];
