import { slideMark } from '#protocol/document-marks';
import type { Archive } from '../archive';
import { drawingBlocks, textBlocks, type Source } from '../drawing';
import { asideOf, commentOf, headingOf, joinBlocks, plainLine, type Block } from '../markdown';
import type { Pictures } from '../pictures';
import { childOf, elementsOf, find, findAll, indexBy, isTrue, textOf, type Element } from '../xml';

export function readPptx(archive: Archive, part: string, pictures: Pictures): Block[] {
  const relations = archive.relationsOf(part);
  const sourceOf = (name: string): Source => ({
    archive,
    pictures,
    relations: archive.relationsOf(name),
  });
  const authors = indexBy(
    ['commentAuthors', 'authors'].flatMap((type) =>
      elementsOf(archive.optionalXml(relations.targetOf(type))),
    ),
    'id',
  );
  const slides = elementsOf(childOf(archive.xml(part), 'sldIdLst'));
  return slides.flatMap(({ attributes }, index) => {
    pictures.slide = index + 1;
    const name = relations.get(attributes.id)?.target ?? `ppt/slides/slide${index + 1}.xml`;
    const [slide, source] = [archive.xml(name), sourceOf(name)];
    const notesPart = source.relations.targetOf('notesSlide');
    const notes = findAll(archive.optionalXml(notesPart), 'sp')
      .filter((shape) => !/^(sldNum|sldImg|hdr|ftr|dt)$/.test(roleOf(shape) ?? ''))
      .flatMap((shape) => textBlocks(childOf(shape, 'txBody'), sourceOf(notesPart!)));
    const comments = findAll(archive.optionalXml(source.relations.targetOf('comments')), 'cm')
      .flatMap((comment) => [comment, ...findAll(comment, 'reply')])
      .map((comment) => {
        const body = textBlocks(childOf(comment, 'txBody'), source);
        const author = authors.get(comment.attributes.authorId)?.attributes.name;
        return commentOf(author, [plainLine(textOf(childOf(comment, 'text'))), ...body]);
      });
    const shapes = elementsOf(find(slide, 'spTree'));
    const titles = shapes.filter(isTitle);
    return [
      slideMark(
        index + 1,
        slides.length,
        isTrue(slide.attributes.show ?? '1') ? undefined : 'hidden',
      ),
      ...[...titles, ...shapes.filter((shape) => !isTitle(shape))].flatMap((shape) =>
        shapeBlocks(shape, source),
      ),
      ...elementsOf(find(slide, 'bg')).flatMap((fill) => drawingBlocks(fill, source, 'background')),
      asideOf('Speaker notes', notes),
      ...comments,
    ];
  });
}

/** The place that a shape fills in its slide's layout. */
function roleOf(shape: Element): string | undefined {
  const placeholder = find(childOf(shape, 'nvSpPr'), 'ph');
  return placeholder && (placeholder.attributes.type ?? 'obj');
}

function isTitle(shape: Element): boolean {
  return /^(title|ctrTitle)$/.test(roleOf(shape) ?? '');
}

function shapeBlocks(shape: Element, source: Source): Block[] {
  const [role, body] = [roleOf(shape), childOf(shape, 'txBody')];
  if (isTitle(shape)) return [headingOf(2, joinBlocks(textBlocks(body, source)))];
  if (role === 'sldNum') return [];
  if (role === 'ftr' || role === 'dt') return [asideOf('Footer', textBlocks(body, source))];
  if (role === 'body' || role === 'obj') return textBlocks(body, source, true);
  return drawingBlocks(shape, source);
}
