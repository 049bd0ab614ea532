// Takes the marks of tracked changes out of a Word file, and with them one side of each change.
import { neighbour } from './apply';
import type { Tag } from './markup';

/** They go on after the text that they lay in, as each has a partner elsewhere. */
const ANCHOR = /^(bookmark|commentRange|perm)(Start|End)$/;
/** Settings that are not among those which a change of format remembers. */
const BEFORE_FORMAT = /^(headerReference|footerReference)$/;
const AFTER_FORMAT = /^(rPr|sectPr|cell(Ins|Del|Merge))$/;
const MARK = /^(ins|del|moveFrom|moveTo)$/;

/** `roots` are those of every part. */
export function settle(marks: Tag[], isAccepted: boolean, roots: Tag[]): void {
  const notesBefore = notesIn(roots);
  const joined: Tag[] = [];
  for (const mark of marks) {
    const holder = mark.parent;
    if (!holder) continue;
    const isGone = /^(del|moveFrom|cellDel)$/.test(mark.name) === isAccepted;
    if (mark.name.endsWith('Change')) {
      if (!isAccepted && mark.tags()[0]) restoreFormat(holder, mark.tags()[0]!);
    } else if (/Range|Merge/.test(mark.name) || holder.name === 'numPr') {
      // These hold nothing.
    } else if (holder.name === 'trPr' || holder.name === 'tcPr') {
      if (isGone) removeFromTable(holder.parent!);
    } else if (holder.name === 'rPr') {
      if (isGone && holder.parent!.name === 'pPr') joined.push(holder.parent!.parent!);
    } else if (isGone) mark.before(...mark.descendants().filter(({ name }) => ANCHOR.test(name)));
    else mark.before(...(mark.name === 'del' ? undeleted(mark) : mark).children);
    mark.remove();
    if (/^(hyperlink|fldSimple|ins|moveTo)$/.test(holder.name) && !holder.tags()[0])
      holder.remove();
  }
  for (const paragraph of joined) joinWithNext(paragraph);
  const notesAfter = notesIn(roots);
  for (const note of roots.flatMap((root) => root.tags())) {
    const key = `${note.name}Reference ${note.attributes.id}`;
    if (notesBefore.has(key) && !notesAfter.has(key)) note.remove();
  }
}

function notesIn([body]: Tag[]): Set<string> {
  const references = body!.descendants().filter(({ name }) => name.endsWith('noteReference'));
  return new Set(references.map(({ name, attributes }) => `${name} ${attributes.id}`));
}

function undeleted(deletion: Tag): Tag {
  for (const tag of deletion.descendants()) {
    const name = { delText: 't', delInstrText: 'instrText' }[tag.name];
    if (name) tag.rename(name);
  }
  return deletion;
}

function restoreFormat(settings: Tag, former: Tag): void {
  const own = settings.tags();
  const marks = own.filter(({ name }) => MARK.test(name));
  const [first, last] = settings.name === 'rPr' ? [marks, []] : [[], marks];
  for (const tag of own) tag.remove();
  settings.append(
    ...first,
    ...own.filter(({ name }) => BEFORE_FORMAT.test(name)),
    ...former.tags().filter(({ name }) => !MARK.test(name) && !AFTER_FORMAT.test(name)),
    ...own.filter(({ name }) => AFTER_FORMAT.test(name)),
    ...last,
  );
}

/** Word refuses a row without cells, and a table without rows. */
function removeFromTable(part: Tag): void {
  const whole = part.ancestors().find(({ name }) => name === (part.name === 'tc' ? 'tr' : 'tbl'));
  part.remove();
  if (whole && !whole.descendants().some(({ name }) => name === part.name)) removeFromTable(whole);
}

/** The later paragraph's settings hold for both, as in Word, unless it is empty. */
function joinWithNext(paragraph: Tag): void {
  const contentOf = (tag: Tag): Tag[] => tag.tags().filter(({ name }) => name !== 'pPr');
  const isEmpty = (tag: Tag): boolean =>
    !tag.descendants().some(({ name }) => /^(r|oMath)$/.test(name));
  const [previous, next] = [neighbour(paragraph, -1), neighbour(paragraph, 1)];
  if (next?.name === 'p') {
    const [own, later] = [paragraph.child('pPr')!, next.child('pPr')];
    const isPlain = ![own, later].some((one) => /:(sectPr|author)\b/.test(String(one)));
    const kept = isEmpty(next) && !isEmpty(paragraph) && isPlain ? own : later;
    later?.remove();
    next.insert(0, ...(kept ? [kept] : []), ...contentOf(paragraph));
    paragraph.remove();
  } else if (
    isEmpty(paragraph) &&
    (previous?.name === 'p' || (next?.name === 'tbl' && !previous))
  ) {
    // A cell or the body must end with a paragraph, and two tables need one between them.
    if (previous) previous.append(...contentOf(paragraph));
    else paragraph.before(...contentOf(paragraph));
    paragraph.remove();
  }
}
