import { zipped, type Files } from './sample';

const NAMESPACES = Object.entries({
  office: 'office',
  text: 'text',
  table: 'table',
  style: 'style',
  draw: 'drawing',
  presentation: 'presentation',
  fo: 'xsl-fo-compatible',
  svg: 'svg-compatible',
})
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(' ')
  .concat(
    ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/"',
  );

export function openDocument(
  kind: 'text' | 'spreadsheet' | 'presentation',
  body: string,
  { styles = '', masters = '', files = {} as Files } = {},
) {
  const mimetype = `application/vnd.oasis.opendocument.${kind}`;
  const entries = [
    ['/', mimetype],
    ['content.xml', 'text/xml'],
    ['styles.xml', 'text/xml'],
  ].map(
    ([path, type]) =>
      `<manifest:file-entry manifest:full-path="${path}" manifest:media-type="${type}"/>`,
  );
  return zipped({
    mimetype,
    'META-INF/manifest.xml': `<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">${entries.join('')}</manifest:manifest>`,
    'content.xml': `<office:document-content ${NAMESPACES}><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    'styles.xml': `<office:document-styles ${NAMESPACES}><office:master-styles>${masters}</office:master-styles></office:document-styles>`,
    ...files,
  });
}

export const textStyle = (name: string, properties: string) =>
  `<style:style style:name="${name}" style:family="text"><style:text-properties ${properties}/></style:style>`;
export const p = (content: string) => `<text:p>${content}</text:p>`;
export const cell = (text: string, attributes = 'office:value-type="string"', before = '') =>
  `<table:table-cell ${attributes}>${before}${p(text)}</table:table-cell>`;
export const tableRow = (cells: string, attributes = '') =>
  `<table:table-row ${attributes}>${cells}</table:table-row>`;
export const annotation = (text: string) =>
  `<office:annotation><dc:creator>Auditor</dc:creator>${p(text)}</office:annotation>`;
