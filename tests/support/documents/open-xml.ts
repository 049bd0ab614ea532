// The smallest DOCX, XLSX and PPTX files that their own programs open.
import { posix } from 'node:path';
import { zipped } from './sample';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const R = `xmlns:r="${RELATIONS}"`;
const W = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:m="${SCHEMAS}/officeDocument/2006/math" xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml" ${R}`;
const X = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" ${R}`;
const P = `xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main" ${R}`;

/** A part is related to its parent under its `id`. One with no content is an address. */
interface Part {
  id: string;
  type: string;
  name: string;
  content?: string | Buffer;
  parts?: Part[];
}

function packageOf(family: string, mainType: string, main: Omit<Part, 'id' | 'type'>) {
  const files: Record<string, string | Buffer> = {};
  let types = '';
  const add = (from: string, parts: Part[]) => {
    const relations = parts.map(({ id, type, name, content, parts: inner }) => {
      const start = `<Relationship Id="${id}" Type="${RELATIONS}/${type}"`;
      if (!content) return `${start} Target="${name}" TargetMode="External"/>`;
      files[name] = content;
      const kind = from ? type : `${mainType}.main`;
      const media =
        type === 'image'
          ? 'image/png'
          : `application/vnd.openxmlformats-officedocument.${family}.${kind}+xml`;
      types += `<Override PartName="/${name}" ContentType="${media}"/>`;
      if (inner) add(name, inner);
      return `${start} Target="${posix.relative(posix.dirname(from), name)}"/>`;
    });
    files[posix.join(posix.dirname(from), '_rels', `${posix.basename(from)}.rels`)] =
      `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${relations.join('')}</Relationships>`;
  };
  add('', [{ ...main, id: 'main', type: 'officeDocument' }]);
  return zipped({
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>${types}</Types>`,
    ...files,
  });
}

export const LINK = { id: 'link', type: 'hyperlink', name: 'https://example.org/terms' };

/** `others` holds the content of parts such as `numbering` and `header`. */
export function docx(body: string, others: Record<string, string> = {}) {
  const parts = Object.entries(others).map(([type, content]) => {
    const root = { header: 'hdr', footer: 'ftr' }[type] ?? type;
    return {
      id: type,
      type,
      name: `word/${type}.xml`,
      content: `<w:${root} ${W}>${content}</w:${root}>`,
    };
  });
  return packageOf('wordprocessingml', 'document', {
    name: 'word/document.xml',
    content: `<w:document ${W}><w:body>${body}</w:body></w:document>`,
    parts: [...parts, LINK],
  });
}

export interface Worksheet {
  rows: string;
  state?: string;
  before?: string;
  after?: string;
  notes?: string;
}

/** Style 1 has the first of `formats`, and so on. */
export function xlsx(
  sheets: Record<string, Worksheet>,
  { formats = [] as string[], settings = '', strings = '' } = {},
) {
  const all = Object.entries(sheets);
  const list = all.map(
    ([name, { state = 'visible' }], at) =>
      `<sheet name="${name}" sheetId="${at + 1}" state="${state}" r:id="s${at}"/>`,
  );
  const codes = formats.map(
    (code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code.replaceAll('"', '&quot;')}"/>`,
  );
  const styles = [0, ...formats.map((_, at) => 164 + at)].map(
    (id) =>
      `<xf numFmtId="${id}" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`,
  );
  const part = (type: string, root: string, content: string, name = type) => ({
    id: name,
    type,
    name: `xl/${name}.xml`,
    content: `<${root} ${X}>${content}</${root}>`,
  });
  return packageOf('spreadsheetml', 'sheet', {
    ...part('workbook', 'workbook', `<workbookPr ${settings}/><sheets>${list.join('')}</sheets>`),
    parts: [
      part('sharedStrings', 'sst', strings),
      part(
        'styles',
        'styleSheet',
        `<numFmts>${codes.join('')}</numFmts><fonts><font/></fonts><fills><fill><patternFill/></fill></fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs>`,
      ),
      ...all.map(([, { rows, before = '', after = '', notes }], at) => ({
        ...part(
          'worksheet',
          'worksheet',
          `${before}<sheetData>${rows}</sheetData>${after}`,
          `worksheets/sheet${at + 1}`,
        ),
        id: `s${at}`,
        parts: [
          LINK,
          ...(notes
            ? [
                part(
                  'comments',
                  'comments',
                  `<authors><author>Auditor</author></authors><commentList>${notes}</commentList>`,
                  `comments${at}`,
                ),
              ]
            : []),
        ],
      })),
    ],
  });
}

/** A value is text, a number, or the cell's own attributes and content. */
export function row(
  number: number,
  values: (string | number | [string, string])[],
  attributes = '',
) {
  const cells = values.map((value, at) => {
    const [settings, content] = Array.isArray(value)
      ? value
      : typeof value === 'number'
        ? ['', `<v>${value}</v>`]
        : ['t="inlineStr"', `<is><t>${value}</t></is>`];
    return `<c r="${String.fromCharCode(65 + at)}${number}" ${settings}>${content}</c>`;
  });
  return `<row r="${number}" ${attributes}>${cells.join('')}</row>`;
}

export function shape(role: string, paragraphs: string) {
  return `<p:sp><p:nvSpPr><p:cNvPr id="2" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="${role}"/></p:nvPr></p:nvSpPr><p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="5000000" cy="900000"/></a:xfrm></p:spPr><p:txBody><a:bodyPr/>${paragraphs}</p:txBody></p:sp>`;
}

/** The parts are numbered against the order of showing, as they are once slides have been moved. */
export function pptx(slides: { shapes: string; notes?: string; isHidden?: boolean }[]) {
  const tree = (shapes: string) =>
    `<p:cSld><p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>${shapes}</p:spTree></p:cSld>`;
  const list = slides.map((_, at) => `<p:sldId id="${256 + at}" r:id="s${at}"/>`);
  return packageOf('presentationml', 'presentation', {
    name: 'ppt/presentation.xml',
    content: `<p:presentation ${P}><p:sldIdLst>${list.join('')}</p:sldIdLst></p:presentation>`,
    parts: slides.map(({ shapes, notes, isHidden }, at) => ({
      id: `s${at}`,
      type: 'slide',
      name: `ppt/slides/slide${slides.length - at}.xml`,
      content: `<p:sld ${P} show="${isHidden ? 0 : 1}">${tree(shapes)}</p:sld>`,
      parts: [
        LINK,
        ...(notes
          ? [
              {
                id: 'notes',
                type: 'notesSlide',
                name: `ppt/notesSlides/notesSlide${at}.xml`,
                content: `<p:notes ${P}>${tree(shape('body', notes))}</p:notes>`,
              },
            ]
          : []),
      ],
    })),
  });
}
