import { slideMark } from '#protocol/document-marks';
import type { Archive } from '../archive';
import { asideOf, headingOf, joinBlocks, type Block } from '../markdown';
import type { Pictures } from '../pictures';
import { passwordProtected } from '../refusals';
import { childOf, elementsOf, find, findAll, parseXml, type Element } from '../xml';
import type { Package } from './objects';
import { Spreadsheet } from './ods';
import { Styles } from './styles';
import { Text } from './text';

export function readOpenDocument(archive: Archive, pictures: Pictures): Block[] {
  if (find(archive.optionalXml('META-INF/manifest.xml'), 'encryption-data'))
    throw passwordProtected();
  return read(
    archive.read('content.xml'),
    { archive, pictures },
    archive.optionalXml('styles.xml'),
  );
}

export function readFlatOpenDocument(bytes: Buffer, pictures: Pictures): Block[] {
  return read(bytes, { pictures });
}

function read(content: Buffer, source: Package, stylesPart?: Element): Block[] {
  const styles = new Styles().add(childOf(stylesPart, 'styles'));
  const text = new Text(source, styles);
  const bodyAt = Math.max(content.indexOf(':body>'), 0);
  const isSpreadsheet = /^:body>\s*<\w+:spreadsheet/.test(
    content.toString('latin1', bodyAt, bodyAt + 200),
  );
  const spreadsheet = isSpreadsheet ? new Spreadsheet(styles, text) : undefined;
  const addStyles = (group: Element): void => void styles.add(group);
  const root = parseXml(content, 'content.xml', {
    styles: addStyles,
    'automatic-styles': addStyles,
    ...spreadsheet?.takers,
  });
  if (spreadsheet) return spreadsheet.blocks;
  const [body] = elementsOf(childOf(root, 'body'));
  const pages = elementsOf(body, 'page');
  if (pages.length > 0) {
    return pages.flatMap((page, index) => {
      source.pictures.slide = index + 1;
      const visibility = styles.setting(
        page.attributes['style-name'],
        'drawing-page',
        'visibility',
      );
      const mark = slideMark(
        index + 1,
        pages.length,
        visibility === 'hidden' ? 'hidden' : undefined,
      );
      return [mark, ...slideBlocks(page, text)];
    });
  }
  const blocks = text.blocks(body);
  // The two parts may give the same name to different automatic styles.
  styles.add(childOf(stylesPart, 'automatic-styles'));
  const margins = (label: string): Block[] => {
    const parts = findAll(stylesPart ?? root, 'master-page')
      .flatMap((page) => elementsOf(page))
      .filter(
        ({ name, attributes }) =>
          name.startsWith(label.toLowerCase()) && attributes.display !== 'false',
      );
    return [...new Set(parts.map((part) => asideOf(label, text.blocks(part))))];
  };
  return [...margins('Header'), ...blocks, ...margins('Footer')];
}

function slideBlocks(page: Element, text: Text): Block[] {
  const isTitle = ({ attributes }: Element): boolean => attributes.class === 'title';
  const shapes = elementsOf(page).filter(({ attributes }) => attributes.class !== 'page-number');
  const notes = elementsOf(childOf(page, 'notes')).filter(
    ({ attributes }) => (attributes.class ?? 'notes') === 'notes',
  );
  return [
    ...shapes.filter(isTitle).map((shape) => headingOf(2, joinBlocks(text.block(shape)))),
    ...shapes.filter((shape) => !isTitle(shape)).flatMap((shape) => text.block(shape)),
    asideOf(
      'Speaker notes',
      notes.flatMap((shape) => text.block(shape)),
    ),
  ];
}
