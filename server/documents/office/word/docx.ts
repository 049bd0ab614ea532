import type { Archive } from '../archive';
import type { Block } from '../markdown';
import type { Pictures } from '../pictures';
import { childOf } from '../xml';
import { wordBlocks, type Part } from './story';

export function readDocx(archive: Archive, main: string, pictures: Pictures): Block[] {
  const relations = archive.relationsOf(main);
  const partAt = (name: string): Part => ({
    root: archive.optionalXml(name),
    source: { archive, pictures, relations: archive.relationsOf(name) },
  });
  const partOf = (type: string): Part =>
    partAt(relations.targetOf(type) ?? archive.resolve(main, `${type}.xml`));
  const partsOf = (type: string): Part[] =>
    [...relations.values()].filter((one) => one.type === type).map(({ target }) => partAt(target));
  return wordBlocks({
    body: { root: childOf(archive.xml(main), 'body'), source: { archive, pictures, relations } },
    styles: partOf('styles').root,
    numbering: partOf('numbering').root,
    footnote: partOf('footnotes'),
    endnote: partOf('endnotes'),
    comment: partOf('comments'),
    headers: partsOf('header'),
    footers: partsOf('footer'),
  });
}
