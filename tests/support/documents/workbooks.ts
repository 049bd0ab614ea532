import { escapeText } from 'entities';
import { strFromU8, unzipSync } from 'fflate';
import { openBook } from '../../../server/documents/office/calc/calculate';
import { xlsx } from './open-xml';
import { zipped, type Files } from './sample';

/** A value, `=formula` with no result, a formula with its stored result, or a cell's own XML. */
type Content = string | number | boolean | [string, number] | { attributes?: string; xml: string };
export type Cells = Record<string, Content>;

function cellXml(address: string, content: Content) {
  const cell = (xml: string, attributes = '') => `<c r="${address}" ${attributes}>${xml}</c>`;
  const formula = (text: string) => `<f>${escapeText(text.slice(1))}</f>`;
  if (Array.isArray(content)) return cell(`${formula(content[0])}<v>${content[1]}</v>`);
  if (typeof content === 'object') return cell(content.xml, content.attributes);
  if (typeof content === 'boolean') return cell(`<v>${Number(content)}</v>`, 't="b"');
  if (typeof content === 'number') return cell(`<v>${content}</v>`);
  if (content.startsWith('=')) return cell(`${formula(content)}<v/>`);
  return cell(`<is><t>${escapeText(content)}</t></is>`, 't="inlineStr"');
}

/** Within a row, give cells from left to right. */
export function workbook(
  sheets: Record<string, Cells>,
  { after = '', names = '', ...options }: Parameters<typeof xlsx>[1] & Record<string, unknown> = {},
) {
  const made = Object.entries(sheets).map(([name, cells]) => {
    const rows: string[] = [];
    for (const [address, content] of Object.entries(cells)) {
      const row = Number(/\d+/.exec(address)![0]);
      rows[row] = (rows[row] ?? '') + cellXml(address, content);
    }
    return [name, { rows: rows.map((xml, r) => `<row r="${r}">${xml}</row>`).join(''), after }];
  });
  const bytes = xlsx(Object.fromEntries(made), options);
  const main = partsOf(bytes)['xl/workbook.xml']!;
  const defined = names ? `<definedNames>${names}</definedNames>` : '';
  return withParts(bytes, {
    'xl/workbook.xml': main.replace('</sheets>', () => `</sheets>${defined}`),
  });
}

export function partsOf(bytes: Uint8Array) {
  const parts = Object.entries(unzipSync(bytes));
  return Object.fromEntries(parts.map(([name, content]) => [name, strFromU8(content)]));
}

export function withParts(bytes: Buffer, parts: Files) {
  return zipped({ ...partsOf(bytes), ...parts });
}

/** Ties parts to the first sheet, each under the kind of its folder: `xl/tables/1.xml` is a table. */
export function withSheetParts(bytes: Buffer, parts: Record<string, string>) {
  const ties = Object.keys(parts).map(
    (name, at) =>
      `<Relationship Id="p${at}" Type="/${name.split('/')[1]!.slice(0, -1)}" Target="/${name}"/>`,
  );
  const list = `<Relationships>${ties.join('')}</Relationships>`;
  return withParts(bytes, { ...parts, 'xl/worksheets/_rels/sheet1.xml.rels': list });
}

/** What the first sheet stores, by address. An error is its code, and no result is undefined. */
export async function storedIn(bytes: Buffer | undefined) {
  const [sheet] = (await openBook(bytes!))!.sheets.values();
  return Object.fromEntries(
    sheet!.cells().map(({ row, column, stored }) => {
      const value = stored instanceof Error ? stored.message : stored;
      return [String.fromCharCode(65 + column) + (row + 1), value];
    }),
  );
}
