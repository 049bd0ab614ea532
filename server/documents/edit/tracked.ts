// The tracked changes of a Word file, as a reader counts them, and their acceptance or rejection.
import { HoldallError } from '#protocol/errors';
import type { TrackedChange, TrackedDecision } from '#protocol/history';
import type { Reworked } from '../jobs';
import { CHARACTERS } from '../office/word/story';
import { openParts } from './edit-text';
import type { Tag } from './markup';
import { settle } from './settle';

/** What Word stores as several marks: a replacement, a run of paragraphs, or both ends of a move. */
interface Group extends TrackedChange {
  marks: Tag[];
}

const TEXT_PARTS = /^(header|footer|footnotes|endnotes)$/;
const CONTENT = /^(ins|del|moveTo|moveFrom|cellIns|cellDel)$/;
const FORMAT = /^(\w+PrChange|tblPrExChange|tblGridChange|numberingChange|cellMerge)$/;
const MOVE_RANGE = /^move(From|To)Range(Start|End)$/;
/** Of the text around a change. */
const CONTEXT_CHARS = 60;

/** Without a decision it only lists them. A change is named by its place in that list. */
export async function reviewTracked(
  bytes: Buffer,
  decision?: Omit<TrackedDecision, 'version'>,
): Promise<Reworked> {
  const parts = await openParts(bytes);
  const { archive, main } = parts;
  const others = [...archive.relationsOf(main).values()]
    .filter(({ type, target }) => TEXT_PARTS.test(type) && archive.has(target))
    .map(({ target }) => target);
  const roots = [...new Set([main, ...others])].map((part) => parts.root(part));
  const groups = groupsIn(roots);
  if (!decision) return { notes: [], tracked: groups.map(({ marks: _, ...change }) => change) };
  const chosen = decision.changes?.map((index) => groups[index]) ?? groups;
  if (chosen.includes(undefined))
    throw new HoldallError('not-found', 'The file has no such tracked change');
  settle(
    chosen.flatMap((group) => group!.marks),
    decision.action === 'accept',
    roots,
  );
  return { notes: [], bytes: chosen[0] && parts.save() };
}

function groupsIn(roots: Tag[]): Group[] {
  const groups: Group[] = [];
  const groupOf = new Map<Tag, Group>();
  /** By the name of a move, and by the id of each of its two ranges. */
  const moves = new Map<string | undefined, Group>();
  /** The moves that the walk is in, by `moveFrom` and `moveTo`. Their ranges may overlap. */
  const moving = new Map<string, Group | undefined>();
  /** The group that the next mark may join. */
  let open: Group | undefined;
  /** The paragraph so far, and the groups in it. */
  let [line, waiting] = ['', [] as Group[]];

  function begin({ attributes: { author = '', date } }: Tag, kind: Group['kind']): Group {
    const start =
      line.length > CONTEXT_CHARS ? line.slice(-CONTEXT_CHARS).replace(/^\S*/, '…') : line;
    const group = { kind, author, date, start, deleted: '', inserted: '', end: '', marks: [] };
    groups.push(group);
    waiting.push(group);
    return group;
  }

  function note(mark: Tag, group: Group): Group {
    group.marks.push(mark);
    groupOf.set(mark, group);
    return group;
  }

  function noteContent(mark: Tag): Group {
    const move = moving.get(mark.name);
    if (move) return note(mark, move);
    if (open?.kind !== 'text' || open.author !== (mark.attributes.author ?? ''))
      open = begin(mark, 'text');
    return note(mark, open);
  }

  function noteFormat(mark: Tag): void {
    const last = groups.at(-1);
    // The format of an insertion is part of it.
    if (open?.author === mark.attributes.author && open) note(mark, open);
    else if (
      last?.kind === 'format' &&
      last.author === mark.attributes.author &&
      waiting.includes(last)
    )
      note(mark, last);
    else note(mark, begin(mark, 'format'));
  }

  function add(text: string, within: Tag | undefined): void {
    const isGone = /del|From/i.test(within?.name ?? '');
    const group = within && groupOf.get(within);
    if (group) group[isGone ? 'deleted' : 'inserted'] += text;
    else if (text) open = undefined;
    if (isGone) return;
    line += text;
    for (const one of waiting) {
      if (one === group || one.end.endsWith('…')) continue;
      one.end += text;
      if (one.end.length > CONTEXT_CHARS)
        one.end = one.end.slice(0, CONTEXT_CHARS).replace(/\S*$/, '…');
    }
  }

  function walk(tag: Tag, within?: Tag): void {
    const { name, attributes } = tag;
    if (FORMAT.test(name)) return noteFormat(tag);
    if (name === 'Fallback') return followTwin(tag);
    if (MOVE_RANGE.test(name)) {
      const group = moves.get(attributes.name ?? attributes.id) ?? begin(tag, 'move');
      moves.set(attributes.name ?? attributes.id, group).set(attributes.id, note(tag, group));
      moving.set(name.replace(/Range.*/, ''), name.endsWith('Start') ? group : undefined);
      return;
    }
    if (name === 't' || name === 'delText') return add(tag.text, within);
    if (tag.parent?.name === 'r' && CHARACTERS[name]) return add(' ', within);
    if (/^(drawing|pict|object)$/.test(name) && within) add('[picture]', within);
    if (CONTENT.test(name)) noteContent(tag);
    // A paragraph's settings come first in the file, but are about its end.
    const settings = name === 'p' ? tag.child('pPr') : undefined;
    for (const child of tag.tags())
      if (child !== settings) walk(child, CONTENT.test(name) ? tag : within);
    if (name !== 'p') return;
    if (settings) walk(settings);
    const ending = settings
      ?.child('rPr')
      ?.tags()
      .findLast((one) => CONTENT.test(one.name));
    [line, waiting] = ['', []];
    add(ending ? '¶\n' : '', ending);
    line = '';
    if (!ending) open = undefined;
  }

  /** A text box is stored a second time for older programs, with the same marks. */
  function followTwin(fallback: Tag): void {
    const marksIn = (parent?: Tag): Tag[] =>
      parent?.descendants().filter(({ name }) => CONTENT.test(name) || FORMAT.test(name)) ?? [];
    const originals = marksIn(fallback.sibling(-1));
    marksIn(fallback).forEach((mark, nth) => groupOf.get(originals[nth]!)?.marks.push(mark));
  }

  for (const root of roots) {
    open = undefined;
    walk(root);
  }
  return groups;
}
