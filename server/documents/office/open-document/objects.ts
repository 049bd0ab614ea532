import type { Archive } from '../archive';
import { equationOf } from '../equation';
import { oneLine, plainLine, tableOf, type Block } from '../markdown';
import { leftOut, type Pictures } from '../pictures';
import { childOf, elementsOf, find, findAll, textOf, type Element } from '../xml';

/** A flat file, such as `.fodt`, has no archive and holds its pictures and objects in place. */
export interface Package {
  archive?: Archive;
  pictures: Pictures;
}

const MOST_POINTS = 200;

export function imageMark(image: Element, { archive, pictures }: Package, about: string): string {
  const data = childOf(image, 'binary-data');
  if (data) return pictures.mark(() => Buffer.from(textOf(data), 'base64'), '', about);
  if (!archive) return leftOut('Picture', about);
  return pictures.markPart(archive, archive.resolve('', image.attributes.href ?? ''), about);
}

/** An equation, a chart or another program's document. */
export function objectBlocks(object: Element, { archive }: Package, about: string): Block[] {
  const root =
    elementsOf(object).find(({ name }) => name === 'math' || name === 'document') ??
    archive?.optionalXml(archive.resolve('', `${object.attributes.href ?? '-'}/content.xml`));
  if (root?.name === 'math') return [equationOf(root)];
  const chart = find(find(root, 'chart'), 'chart');
  if (!chart) return [leftOut('Embedded object', about)];
  const kind = chart.attributes.class?.replace(/.*:/, '');
  const title = plainLine(oneLine(textOf(childOf(chart, 'title'))));
  const rows = findAll(chart, 'table-row').map((row) =>
    elementsOf(row).map((cell) => [plainLine(textOf(childOf(cell, 'p')))]),
  );
  const isListed = rows.length <= MOST_POINTS;
  const mark = `[Chart (${kind})${isListed ? '' : ', values left out'}${title && `: ${title}`}]`;
  return [mark, ...(isListed ? tableOf(rows) : [])];
}
