import type { Archive } from './archive';
import { htmlBlocks } from './html';
import { asideOf, plainLine, type Block } from './markdown';
import { leftOut, type Pictures } from './pictures';
import { plainTextOf } from './plain-text';
import { unsupported } from './refusals';
import { find, findAll, indexBy, textOf } from './xml';

export function readEpub(archive: Archive, pictures: Pictures): Block[] {
  const part =
    find(archive.xml('META-INF/container.xml'), 'rootfile')?.attributes['full-path'] ?? '';
  const book = archive.xml(part);
  const items = indexBy(findAll(book, 'item'), 'id');
  const chapters = findAll(book, 'itemref').map(({ attributes }) =>
    archive.resolve(part, items.get(attributes.idref)?.attributes.href ?? ''),
  );
  // A book that is free to read may still scramble its fonts.
  const locked = findAll(archive.optionalXml('META-INF/encryption.xml'), 'CipherReference');
  if (
    locked.some(({ attributes }) => chapters.includes(archive.resolve('', attributes.URI ?? '')))
  ) {
    throw unsupported('an e-book protected with DRM', 'Send a copy without it');
  }
  const fact = (label: string, name: string): string =>
    asideOf(label, plainLine(findAll(find(book, 'metadata'), name).map(textOf).join(', ')));
  const css = [...items.values()]
    .filter(({ attributes }) => attributes['media-type'] === 'text/css')
    .map(({ attributes }) => archive.resolve(part, attributes.href ?? ''))
    .flatMap((sheet) => (archive.has(sheet) ? archive.read(sheet).toString() : []))
    .join('\n');
  const text = chapters.flatMap((chapter) => {
    if (!archive.has(chapter)) return leftOut('Chapter missing from the file', chapter);
    const markPart = (address: string, description?: string): string =>
      pictures.markPart(archive, archive.resolve(chapter, address), description);
    if (/\.(jpe?g|png|gif|webp)$/i.test(chapter)) return pictures.markPart(archive, chapter);
    return htmlBlocks(plainTextOf(archive.read(chapter)) ?? '', pictures, markPart, css);
  });
  return [fact('Title', 'title'), fact('Author', 'creator'), ...text];
}
