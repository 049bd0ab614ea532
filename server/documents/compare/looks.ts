// What a document's text does not tell: whether a slide or a picture is still the same.
import { crc32 } from 'node:zlib';
import type { Archive } from '../office/archive';
import { childOf, elementsOf, type Element } from '../office/xml';

export interface Looks {
  slides: string[];
  pictures: number[];
}

export function looksOf(archive: Archive): Looks {
  const media = archive.entries.filter(({ fileName }) => /\/media\/./.test(fileName));
  const checksums = new Map(media.map(({ fileName, crc32 }) => [fileName, crc32]));
  const main = archive.mainPart();
  const listed = /^ppt\//.test(main) ? elementsOf(childOf(archive.xml(main), 'sldIdLst')) : [];
  const slides = listed.map(({ attributes }) => {
    const part = archive.relationsOf(main).get(attributes.id)?.target ?? '';
    const relations = archive.relationsOf(part);
    // Programs number relations anew, and fill in a slide's own number, whenever they save.
    const drawn = JSON.stringify(
      childOf(archive.optionalXml(part), 'cSld'),
      (_, value: unknown) => {
        if ((value as Element | undefined)?.name === 'fld') return '';
        if (typeof value !== 'string') return value;
        const target = relations.get(value)?.target;
        return target ? (checksums.get(target) ?? '') : value.trim();
      },
    );
    return String(crc32(drawn ?? ''));
  });
  return { slides, pictures: [...checksums.values()] };
}
