// The smallest files that the real parsers take, made here so that a test shows what is in them.
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { ZipFile } from 'yazl';

const OFFICE = 'http://schemas.openxmlformats.org';

export function zipOf(files: Record<string, string | Readable>) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === 'string') zip.addBuffer(Buffer.from(content), name);
    else zip.addReadStream(content, name, { compressionLevel: 1 });
  }
  zip.end();
  return buffer(zip.outputStream);
}

const FONTS = `<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
  /T << /Type /Font /Subtype /TrueType /BaseFont /Tall /FontDescriptor << /FontName /Tall /Flags 32
    /FontBBox [-1475 -2463 2867 3117] /Ascent 3117 /Descent -2463 >> >>
  /J << /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H
    /DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3
      /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
      /FontDescriptor << /Type /FontDescriptor /FontName /HeiseiMin-W3 /Flags 6 >> >>] >> >> >>`;

export interface PdfPage {
  /** PDF operators. Font F is Helvetica, J is Japanese, and T claims as much room as Cambria. */
  content: string;
  /** The value of a form field. */
  field?: string;
  annotations?: string;
}

/** A page may also be a list of lines. `more` goes into the trailer. */
export function pdfOf(pages: (string[] | PdfPage)[], more = '') {
  const typeset = (lines: string[]): PdfPage => ({
    content: `BT /F 10 Tf 14 TL 50 800 Td ${lines.map((line) => `T* (${line}) Tj`).join(' ')} ET`,
  });
  const kids = pages.map((_, index) => `${3 + index * 2} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] /MediaBox [0 0 595 842] >>`,
    ...pages.flatMap((page, index) => {
      const { content, field, annotations = '' } = Array.isArray(page) ? typeset(page) : page;
      const widget = `<< /Subtype /Widget /FT /Tx /T (Name) /V (${field}) /Rect [0 0 99 20] >>`;
      return [
        `<< /Type /Page /Parent 2 0 R /Resources ${FONTS} /Contents ${4 + index * 2} 0 R
          /Annots [${field ? widget : ''}${annotations}] >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer << /Size ${objects.length + 1} /Root 1 0 R ${more}>>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF`);
}

export function docxOf(body: string) {
  const namespace = `xmlns:w="${OFFICE}/wordprocessingml/2006/main"`;
  return zipOf({
    'word/document.xml': `<w:document ${namespace}><w:body>${body}</w:body></w:document>`,
  });
}

type Cell = string | number | Date;

/** A Date is a number of days with a date format, `#…` an error, and `=…` a formula with no value. */
export function xlsxOf(sheets: Record<string, Cell[][]>) {
  const main = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
  const relation = `${OFFICE}/officeDocument/2006/relationships`;
  const cell = (value: Cell, at: string) => {
    if (value instanceof Date) return `<c r="${at}" s="1"><v>${+value / 864e5 + 25569}</v></c>`;
    if (typeof value === 'number') return `<c r="${at}"><v>${value}</v></c>`;
    if (value.startsWith('#')) return `<c r="${at}" t="e"><v>${value}</v></c>`;
    if (value.startsWith('=')) return `<c r="${at}"><f>${value.slice(1)}</f><v/></c>`;
    return `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const row = (values: Cell[], index: number) =>
    `<row r="${index + 1}">${values.map((v, i) => cell(v, 'ABCDEFGH'[i]! + (index + 1))).join('')}</row>`;
  const names = Object.keys(sheets);
  return zipOf({
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${relation}"><sheets>
      ${names.map((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="s${i}"/>`).join('')}
      </sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships xmlns="${OFFICE}/package/2006/relationships">
      ${names.map((_, i) => `<Relationship Id="s${i}" Type="${relation}/worksheet" Target="worksheets/sheet${i}.xml"/>`).join('')}
      <Relationship Id="styles" Type="${relation}/styles" Target="styles.xml"/></Relationships>`,
    'xl/styles.xml': `<styleSheet ${main}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, i) => [
        `xl/worksheets/sheet${i}.xml`,
        `<worksheet ${main}><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`,
      ]),
    ),
  });
}
