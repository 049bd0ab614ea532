import { randomUUID } from 'node:crypto';
import { escapeUTF8 } from 'entities';
import { HoldallError } from '#protocol/errors';
import type { Match } from './find';
import { tagOf, type Tag } from './markup';
import type { NewPart, Parts } from './parts';
import { AUTHOR, type Revisions } from './revisions';
import { isolate } from './runs';

const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const TYPES = 'application/vnd.openxmlformats-officedocument';
const POWERPOINT = 'http://schemas.microsoft.com/office/powerpoint';
const THREADS = `xmlns:p188="${POWERPOINT}/2018/8/main"`;
const SIGNED = `name="${AUTHOR}" initials="${AUTHOR[0]}"`;

/** Adds a comment on the matched text. It leaves the offsets in that text as they are. */
export function commentInWord(
  parts: Parts,
  match: Match,
  text: string,
  revisions: Revisions,
): void {
  const { main } = parts;
  const { passage, cells } = match;
  if (/header|footer/.test(passage.where)) {
    throw new HoldallError(
      'bad-request',
      'Word allows no comment in a header or a footer. Leave out comment.',
    );
  }
  const { root } = parts.ensure(main, {
    name: 'comments.xml',
    relationType: `${RELATIONS}/comments`,
    contentType: `${TYPES}.wordprocessingml.comments+xml`,
    xml: `<w:comments xmlns:w="${namespaceOf(parts.root(main))}"/>`,
  });
  let id = revisions.newId();
  while (root.tags().some(({ attributes }) => attributes.id === String(id))) id = revisions.newId();
  const lines = text
    .split('\n')
    .map((line) => `<w:p><w:r><w:t xml:space="preserve">${escapeUTF8(line)}</w:t></w:r></w:p>`);
  const signed = `w:author="${AUTHOR}" w:date="${revisions.date}" w:initials="${AUTHOR[0]}"`;
  const namespace = root.prefix === 'w:' ? '' : ` xmlns:w="${namespaceOf(root)}"`;
  root.append(`<w:comment${namespace} w:id="${id}" ${signed}>${lines.join('')}</w:comment>`);

  const runs = cells.flat().flatMap(({ index, from, to }) => {
    const { tag } = passage.paragraphs[index]!;
    const pieces = isolate(tag, from, to);
    revisions.renumber(tag);
    return pieces.map(({ run }) => run);
  });
  // Outside any tracked change, which may be rejected, and outside a text box, where Word shows none.
  const outermost = (run: Tag): Tag =>
    [run, ...run.ancestors()].findLast(({ parent }) => parent?.name === 'p')!;
  const w = runs[0]!.prefix;
  const mark = (name: string): string => `<${w}${name} ${w}id="${id}"/>`;
  outermost(runs[0]!).before(tagOf(mark('commentRangeStart')));
  outermost(runs.at(-1)!).after(
    tagOf(mark('commentRangeEnd')),
    tagOf(`<${w}r>${mark('commentReference')}</${w}r>`),
  );
}

/** PowerPoint has an older and a threaded kind of comment, and a deck holds only one of them. */
export function commentOnSlide(parts: Parts, slide: string, text: string, date: string): void {
  const { main } = parts;
  const isThreaded = parts.archive.relationsOf(main).targetOf('authors') !== undefined;
  if (isThreaded) return threadedComment(parts, slide, text, date);
  const namespace = `xmlns:p="${namespaceOf(parts.root(main))}"`;
  const partOf = (type: string, name: string, top: string): NewPart => ({
    name,
    relationType: `${RELATIONS}/${type}`,
    contentType: `${TYPES}.presentationml.${type}+xml`,
    xml: `<p:${top} ${namespace}/>`,
  });
  const authors = parts.ensure(
    main,
    partOf('commentAuthors', 'commentAuthors.xml', 'cmAuthorLst'),
  ).root;
  const known = authors
    .tags()
    .find(({ attributes }) => attributes.name === AUTHOR)
    ?.remove().attributes;
  const id =
    known?.id ??
    Math.max(-1, ...authors.tags().map(({ attributes }) => Number(attributes.id) || 0)) + 1;
  const index = Number(known?.lastIdx ?? 0) + 1;
  authors.append(
    `<p:cmAuthor ${namespace} id="${id}" ${SIGNED} lastIdx="${index}" clrIdx="${id}"/>`,
  );
  const { root } = parts.ensure(slide, partOf('comments', '../comments/comment#.xml', 'cmLst'));
  const content = `<p:pos x="${10 + root.tags().length * 150}" y="10"/><p:text>${escapeUTF8(text)}</p:text>`;
  root.append(`<p:cm ${namespace} authorId="${id}" dt="${date}" idx="${index}">${content}</p:cm>`);
}

function threadedComment(parts: Parts, slide: string, text: string, date: string): void {
  const { main } = parts;
  const newId = (): string => `{${randomUUID().toUpperCase()}}`;
  const relations = parts.archive.relationsOf(main);
  const authors = parts.root(relations.targetOf('authors')!);
  const known = authors.tags().find(({ attributes }) => attributes.name === AUTHOR)?.attributes.id;
  const author = known ?? newId();
  if (!known)
    authors.append(
      `<p188:author ${THREADS} id="${author}" ${SIGNED} userId="${AUTHOR}" providerId="None"/>`,
    );
  const { root, id } = parts.ensure(slide, {
    name: '../comments/modernComment_#.xml',
    relationType: 'http://schemas.microsoft.com/office/2018/10/relationships/comments',
    contentType: 'application/vnd.ms-powerpoint.comments+xml',
    xml: `<p188:cmLst ${THREADS}/>`,
  });
  const top = parts.root(slide);
  const listed = parts
    .root(main)
    .child('sldIdLst')
    ?.tags()
    .find(({ attributes }) => relations.get(attributes.id)?.target === slide);
  const slideId = /\sid=["'](\d+)/.exec(listed?.open ?? '')?.[1];
  const creationId =
    top
      .child('cSld')
      ?.child('extLst')
      ?.descendants()
      .find(({ name }) => name === 'creationId')?.attributes.val ?? 0;
  const place = `<pc:sldMkLst xmlns:pc="${POWERPOINT}/2013/main/command"><pc:docMk/><pc:sldMk cId="${creationId}" sldId="${slideId}"/></pc:sldMkLst>`;
  const lines = text
    .split('\n')
    .map((line) => `<a:p><a:r><a:t>${escapeUTF8(line)}</a:t></a:r></a:p>`);
  const body = `<p188:txBody xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"><a:bodyPr/><a:lstStyle/>${lines.join('')}</p188:txBody>`;
  root.append(
    `<p188:cm ${THREADS} id="${newId()}" authorId="${author}" created="${date}">${place}${body}</p188:cm>`,
  );
  if (!id) return;
  const p = top.prefix;
  if (!top.child('extLst')) top.append(tagOf(`<${p}extLst/>`));
  const pointer = `<p188:commentRel ${THREADS} xmlns:r="${RELATIONS}" r:id="${id}"/>`;
  top
    .child('extLst')!
    .append(`<${p}ext uri="{6950BFC3-D8DA-4A85-94F7-54DA5524770B}">${pointer}</${p}ext>`);
}

/** Strict files have other namespaces than usual. */
function namespaceOf({ open, prefix }: Tag): string {
  return (
    new RegExp(`xmlns${prefix && `:${prefix.slice(0, -1)}`}=["']([^"']+)`).exec(open)?.[1] ?? ''
  );
}
