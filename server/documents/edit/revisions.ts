// Word's tracked changes: each is an element with an author, a date and an id of its own.
import { tagOf, type Tag } from './markup';
import { splitBefore } from './runs';

export const AUTHOR = 'Holdall';
const INSERTION = /^(ins|moveTo)$/;

export class Revisions {
  readonly #ids: Set<string | undefined>;
  #lastId = 0;

  /** `roots` are those of every part, as ids count across a document. */
  constructor(
    roots: Tag[],
    readonly date: string,
  ) {
    this.#ids = new Set(
      roots.flatMap((root) => root.descendants().map((tag) => tag.attributes.id)),
    );
  }

  newId(): number {
    while (this.#ids.has(String(++this.#lastId)));
    return this.#lastId;
  }

  /** Marks the runs as one change, in the place of the first. */
  wrap(kind: 'ins' | 'del', runs: Tag[]): void {
    for (const run of runs) {
      const previous = run.sibling(-1);
      const isOngoing = previous?.name === kind && isOwn(previous);
      if (!isOngoing) run.before(this.#mark(kind, run));
      run.sibling(-1)!.append(run);
      for (const tag of kind === 'del' ? run.tags() : []) {
        const name = { t: 'delText', instrText: 'delInstrText' }[tag.name];
        if (name) tag.rename(name);
      }
    }
  }

  /** Marks the end of a paragraph, and so the paragraph as such, as inserted or deleted. */
  markParagraph(kind: 'ins' | 'del', paragraph: Tag): void {
    const { prefix } = paragraph;
    if (!paragraph.child('pPr')) paragraph.insert(0, tagOf(`<${prefix}pPr/>`));
    const settings = paragraph.child('pPr')!;
    if (!settings.child('rPr')) {
      const later = settings.child('sectPr') ?? settings.child('pPrChange');
      const made = tagOf(`<${prefix}rPr/>`);
      if (later) later.before(made);
      else settings.append(made);
    }
    const ending = settings.child('rPr')!;
    if (ending.child(kind)) return;
    const inserted = ending.child('ins');
    if (inserted) inserted.after(this.#mark(kind, paragraph));
    else ending.insert(0, this.#mark(kind, paragraph));
  }

  /** Takes a new run out of the insertion that it was put in, so that nobody else is credited with it. */
  liftOut(run: Tag): void {
    const insertion = run.parent!;
    if (!INSERTION.test(insertion.name)) return;
    const next = run.sibling(1);
    if (next) splitBefore(insertion, next);
    insertion.after(run);
    if (!insertion.tags()[0]) insertion.remove();
  }

  /** Cutting a change in two leaves its id on both halves. */
  renumber(paragraph: Tag): void {
    const seen = new Set<string>();
    for (const tag of paragraph.descendants()) {
      if (!tag.attributes.author) continue;
      if (seen.has(tag.open)) tag.open = tag.open.replace(/(:id=["'])[^"']*/, `$1${this.newId()}`);
      seen.add(tag.open);
    }
  }

  #mark(kind: string, near: Tag): Tag {
    const w = near.prefix;
    return tagOf(
      `<${w}${kind} ${w}id="${this.newId()}" ${w}author="${AUTHOR}" ${w}date="${this.date}"/>`,
    );
  }
}

export function isOwn(change: Tag | undefined): boolean {
  return change?.attributes.author === AUTHOR;
}
