// Carries out a plan in the XML of one passage.
import { tagOf, type Tag } from './markup';
import { piecesOf, type Passage, type Piece } from './passages';
import type { Splice, Step } from './plan';
import { isOwn, type Revisions } from './revisions';
import { isolate, rejoin, runsOf } from './runs';

export const NOTES = {
  link: 'The text is a link, which still leads to the same address.',
  field:
    'The text is that of a field, such as a date or a cross-reference, which the program may work out anew.',
  kept: 'A footnote, picture or section break within the removed text was left in place.',
  unbound: 'The text was filled in from a document property, and no longer follows it.',
};
const ANCHORED = /^(footnoteReference|endnoteReference|drawing|pict|object|oMath|sectPr)$/;

export class Editor {
  /** What the model should know of the result. */
  readonly notes = new Set<string>();

  constructor(
    private readonly revisions: Revisions,
    private readonly isTracked: boolean,
  ) {}

  apply({ paragraphs }: Passage, steps: Step[]): void {
    // Models are copied before any changes. A new paragraph goes after the one added before it.
    const added = steps.map(
      (step) => step.kind === 'add' && copyOf(paragraphs[step.like]!.tag, step.text),
    );
    const lastAdded = new Map<Tag, Tag>();
    for (const [at, step] of steps.entries()) {
      const { tag } = paragraphs[step.index]!;
      if (step.kind === 'reword') this.#reword(tag, step.splices);
      if (step.kind !== 'add') continue;
      const fresh = added[at] as Tag;
      if (step.side === 'before') tag.before(fresh);
      else (lastAdded.get(tag) ?? tag).after(fresh);
      if (step.side === 'after') lastAdded.set(tag, fresh);
      if (this.isTracked) this.#trackAdded(fresh);
    }
    for (const { kind, index } of steps) {
      if (kind === 'remove') this.#remove(paragraphs[index]!.tag, paragraphs[index]!.text.length);
    }
  }

  #reword(paragraph: Tag, splices: Splice[]): void {
    const known = new Set(piecesOf(paragraph).map(({ run }) => run));
    // From the end, so that the offsets of those still to come hold.
    for (const { from, to, text, like } of splices.toReversed()) {
      const model = isolate(paragraph, like, like + 1, [from, to])[0];
      const old = isolate(paragraph, from, to);
      const ending = paragraph.child('endParaRPr') ?? paragraph.child('pPr')?.child('rPr');
      const runs = runsOf(paragraph, text, model ? model.run.child('rPr') : ending);
      this.#prepare(paragraph, model ? [model, ...old] : old, runs);
      // What is new follows what is deleted, but stays within the link or field where that began.
      const last = old.findLast(({ run }) => isBeside(model!.run, run));
      if (last) last.run.after(...runs);
      else if (model && like < from) model.run.after(...runs);
      else if (model ?? paragraph.child('endParaRPr'))
        (model?.run ?? paragraph.child('endParaRPr')!).before(...runs);
      else paragraph.append(...runs);
      for (const run of runs) this.revisions.liftOut(run);
      if (this.isTracked) this.revisions.wrap('ins', runs);
      // A page break is no part of the wording.
      this.#delete(
        paragraph,
        old.filter(({ tag }) => !/^(page|column)$/.test(tag.attributes.type ?? '')),
      );
    }
    rejoin(paragraph, known);
    this.revisions.renumber(paragraph);
  }

  /** Notes what the touched text lies within, and lets a content control keep its new text. */
  #prepare(paragraph: Tag, touched: Piece[], fresh: Tag[]): void {
    const fields = fieldsIn(paragraph);
    for (const { run } of fresh[0] ? touched : []) {
      const around = [run, ...run.ancestors()];
      const field = fields.find((runs) => runs.includes(run))?.join('') ?? '';
      const isLink =
        around.some(({ name }) => name === 'hyperlink') || run.child('rPr')?.child('hlinkClick');
      if (isLink || field.includes('HYPERLINK')) this.notes.add(NOTES.link);
      else if (around.some(({ name }) => name === 'fldSimple')) this.notes.add(NOTES.field);
      else if (field && !field.includes('FORMTEXT')) this.notes.add(NOTES.field);
    }
    for (const holder of touched.flatMap(({ run }) => run.ancestors())) {
      const control = holder.child('sdtPr');
      if (control?.child('dataBinding')?.remove()) this.notes.add(NOTES.unbound);
      if (!control?.child('showingPlcHdr')?.remove()) continue;
      for (const run of fresh) run.child('rPr')?.child('rStyle')?.remove();
    }
  }

  #delete(paragraph: Tag, pieces: Piece[]): void {
    const runs = new Set(pieces.map(({ run }) => run));
    // A field that is left with no text would fill itself in again.
    const emptied = fieldsIn(paragraph).filter((field) => {
      const shown = piecesOf(paragraph).filter(({ run }) => field.includes(run));
      return (
        shown[0] && shown.every(({ run }) => runs.has(run)) && !field.join('').includes('FORMTEXT')
      );
    });
    for (const run of emptied.flat()) runs.add(run);
    for (const run of paragraph.descendants().filter((tag) => runs.has(tag))) {
      const holder = run.parent!;
      const isOwnInsertion = holder.name === 'ins' && isOwn(holder);
      if (this.isTracked && !isOwnInsertion) this.revisions.wrap('del', [run]);
      else run.remove();
      if (/^(ins|moveTo|hyperlink|fldSimple)$/.test(holder.name) && !holder.tags()[0])
        holder.remove();
    }
  }

  #remove(paragraph: Tag, length: number): void {
    this.#reword(paragraph, [{ from: 0, to: length, text: '', like: 0 }]);
    if (paragraph.descendants().some(({ name }) => ANCHORED.test(name)))
      return void this.notes.add(NOTES.kept);
    // A cell, a shape or the body must end with a paragraph, and two tables need one between them.
    const [previous, next] = [neighbour(paragraph, -1), neighbour(paragraph, 1)];
    const heir = next?.name === 'p' ? next : previous?.name === 'p' && previous;
    if (!heir) return;
    const isOwnInsertion = isOwn(paragraph.child('pPr')?.child('rPr')?.child('ins'));
    if (this.isTracked && !isOwnInsertion) return this.revisions.markParagraph('del', paragraph);
    // Bookmarks, comments and tracked deletions pass to the paragraph beside it.
    const left = paragraph.tags().filter(({ name }) => !name.endsWith('Pr'));
    if (heir === previous) heir.append(...left);
    else if (heir.child('pPr')) heir.child('pPr')!.after(...left);
    else heir.insert(0, ...left);
    paragraph.remove();
  }

  #trackAdded(fresh: Tag): void {
    this.revisions.wrap(
      'ins',
      piecesOf(fresh).map(({ run }) => run),
    );
    // Word cannot reject the last paragraph mark of a cell or of the body, so the one before is marked.
    const previous = neighbour(fresh, -1);
    const isLast = neighbour(fresh, 1)?.name !== 'p' && previous?.name === 'p';
    this.revisions.markParagraph('ins', isLast ? previous : fresh);
  }
}

export function neighbour(paragraph: Tag, offset: 1 | -1): Tag | undefined {
  const next = paragraph.sibling(offset);
  return next && /(Start|End|proofErr)$/.test(next.name) ? neighbour(next, offset) : next;
}

/** Whether only text lies from `first` to `run`, and no edge of a link, a field or a comment. */
function isBeside(first: Tag, run: Tag): boolean {
  const tags = first.parent!.tags();
  const between = tags.slice(tags.indexOf(first), tags.indexOf(run));
  return (
    tags.includes(run) &&
    !between.some((tag) => tag.child('fldChar') ?? tag.name === 'commentRangeEnd')
  );
}

/** The runs of each field that begins and ends in the paragraph. */
function fieldsIn(paragraph: Tag): Tag[][] {
  const [open, ended]: [Tag[][], Tag[][]] = [[], []];
  for (const run of paragraph.descendants()) {
    if (run.name !== 'r' || run.parent!.name === 'del') continue;
    const kind = run.child('fldChar')?.attributes.fldCharType;
    if (kind === 'begin') open.push([]);
    for (const field of open) field.push(run);
    if (kind === 'end') ended.push(...open.splice(-1));
  }
  return ended;
}

/** A new paragraph in the style of `model`, and in the format of most of its text. */
function copyOf(model: Tag, text: string): Tag {
  const fresh = tagOf(`<${model.prefix}p>${String(model.child('pPr') ?? '')}</${model.prefix}p>`);
  for (const tag of fresh.descendants())
    if (tag.name === 'sectPr' || tag.attributes.author) tag.remove();
  const [longest] = piecesOf(model).sort((a, b) => b.text.length - a.text.length);
  return fresh.append(...runsOf(model, text, longest?.run.child('rPr')));
}
