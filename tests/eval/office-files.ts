// The files of the Office jobs. Each is made from its variable parts, so that a test can make answers too.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { docx, pptx, row, shape, xlsx } from '../support/documents/open-xml';
import { sum } from './checks';

export const run = (text: string, format = '') =>
  `<w:r>${format && `<w:rPr>${format}</w:rPr>`}<w:t xml:space="preserve">${text}</w:t></w:r>`;
const paragraph = (...runs: string[]) => `<w:p>${runs.join('')}</w:p>`;
export const prose = (...texts: string[]) => texts.map((text) => paragraph(run(text))).join('');
export const formula = (code: string, value: number): [string, string] => [
  '',
  `<f>${code}</f><v>${value}</v>`,
];
export const rowsOf = (rows: Parameters<typeof row>[1][]) =>
  rows.map((cells, at) => row(at + 1, cells)).join('');
const HEADER = '<w:sectPr><w:headerReference w:type="default" r:id="header"/></w:sectPr>';

const SPARKLINE = `<extLst><ext uri="{05C60535-1F16-4fd2-B633-F4F36F0B64E0}" xmlns:x14="http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"><x14:sparklineGroups xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"><x14:sparklineGroup><x14:colorSeries rgb="FF376092"/><x14:sparklines><x14:sparkline><xm:f>Budget!B2:D2</xm:f><xm:sqref>F2</xm:sqref></x14:sparkline></x14:sparklines></x14:sparklineGroup></x14:sparklineGroups></ext></extLst>`;

export function budget({
  rent = [1200, 1200, 1200],
  total = formula('SUM(B2:D2)', sum(rent)) as Parameters<typeof row>[1][number],
  after = SPARKLINE,
} = {}) {
  const rows = rowsOf([
    ['Item', 'January', 'February', 'March', 'Quarter'],
    ['Rent', ...rent, total],
    ['Travel', 310, 95, 1200, formula('SUM(B3:D3)', 1605)],
  ]);
  return xlsx({ Budget: { rows, after } });
}

export function fees(total: Parameters<typeof row>[1][number], lastFee = 2750) {
  const clients = [
    ['Alder', 4100],
    ['Birch', 1830],
    ['Cedar', 960],
    ['Damson', lastFee],
  ];
  return xlsx({ Fees: { rows: rowsOf([['Client', 'Fee'], ...clients, ['Total', total]]) } });
}

export function contract({ payment = run('30'), notice = run('3') + run('0'), comment = '' } = {}) {
  const mark = comment && '<w:r><w:commentReference w:id="0"/></w:r>';
  return docx(
    paragraph(run('Invoices are due within '), payment, run(' days.')) +
      paragraph(
        run('Either party may end this '),
        run('Agreement', '<w:b/>'),
        run(' on '),
        notice,
        run(' days’ notice.'),
        mark,
      ),
    comment ? { comments: `<w:comment w:id="0" w:author="Bo">${prose(comment)}</w:comment>` } : {},
  );
}

export function offer(name: string, { inHeader = name, inNote = name, format = '<w:b/>' } = {}) {
  const body =
    paragraph(
      run('This offer is made to '),
      run(name.slice(0, 3), format),
      run(name.slice(3), format),
      run('.'),
      '<w:r><w:footnoteReference w:id="2"/></w:r>',
    ) + prose('It stands for six weeks.');
  return docx(body + HEADER, {
    header: prose(`Offer for ${inHeader}`),
    footnotes: `<w:footnote w:id="2">${prose(`${inNote} is registered in Leeds.`)}</w:footnote>`,
  });
}

export function letter(name: string, amount: string, header = 'Quill and Partners, 4 Mill Lane') {
  return docx(
    prose(`Dear ${name},`, `Our invoice for ${amount} is still open.`, 'Yours sincerely') + HEADER,
    { header: prose(header) },
  );
}

export async function asTemplate(document: Promise<Buffer>) {
  const parts = unzipSync(await document);
  const types = strFromU8(parts['[Content_Types].xml']!).replace('document.main', 'template.main');
  return Buffer.from(zipSync({ ...parts, '[Content_Types].xml': strToU8(types) }));
}

const line = (text: string, bold = '') =>
  `<a:p><a:r><a:t>${text}</a:t></a:r>${bold && `<a:r><a:rPr b="1"/><a:t>${bold}</a:t></a:r>`}</a:p>`;

export function review(growth = '12%', inNotes = growth, churn = '12%') {
  return pptx([
    {
      shapes: shape('title', line('Sales')) + shape('body', line('Sales grew by ', growth)),
      notes: line(`Stress that ${inNotes} growth is a record.`),
    },
    { shapes: shape('title', line('Customers')) + shape('body', line('Churn stayed at ', churn)) },
  ]);
}

export function deckOf(slides: string[][]) {
  return pptx(
    slides.map(([title, ...points]) => ({
      shapes:
        shape('title', line(title!)) + shape('body', points.map((point) => line(point)).join('')),
    })),
  );
}
