import { posix } from 'node:path';
import { relationsPartOf, type Archive } from '../office/archive';
import { damaged } from '../office/refusals';
import { rewrite } from '../office/rewrite';
import { encodingOf } from '../office/xml';
import { parseMarkup, tagOf, type Tag } from './markup';

export interface NewPart {
  /** A `#` stands for the first number that is free. */
  name: string;
  relationType: string;
  contentType: string;
  /** The top element. */
  xml: string;
}

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n';
const NO_RELATIONS =
  '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>';

/** An Office package under edit. Only the parts whose trees have changed are written anew. */
export class Parts {
  readonly #opened = new Map<string, { tree: Tag; original?: string }>();

  constructor(
    readonly archive: Archive,
    readonly main: string,
  ) {}

  /** A part's top element. */
  root(part: string): Tag {
    if (!this.#opened.has(part)) {
      const bytes = this.archive.read(part);
      const original = new TextDecoder(encodingOf(bytes)).decode(bytes);
      this.#opened.set(part, { tree: parseMarkup(original, part), original });
    }
    const [root] = this.#opened.get(part)!.tree.tags();
    if (!root) throw damaged(`${part} is empty`);
    return root;
  }

  /** The part of this type that `from` points to. If there is none it is made, with a new `id`. */
  ensure(from: string, { name: pattern, relationType, contentType, xml }: NewPart): Ensured {
    const known = this.archive.relationsOf(from).targetOf(posix.basename(relationType));
    if (known && this.archive.has(known)) return { root: this.root(known) };
    let number = 1;
    const named = (): string => this.archive.resolve(from, pattern.replace('#', String(number)));
    while (pattern.includes('#') && this.archive.has(named())) number++;
    const name = known ?? named();
    const root = this.#rootOr(name, xml);
    const types = this.root('[Content_Types].xml');
    if (!types.tags().some(({ attributes }) => attributes.PartName === `/${name}`)) {
      types.append(`<${types.prefix}Override PartName="/${name}" ContentType="${contentType}"/>`);
    }
    if (known) return { root };
    const relations = this.#rootOr(relationsPartOf(from), NO_RELATIONS);
    const ids = relations.tags().map(({ attributes }) => Number(attributes.Id?.slice(3)) || 0);
    const id = `rId${Math.max(0, ...ids) + 1}`;
    const target = posix.relative(posix.dirname(from), name);
    const attributes = `Id="${id}" Type="${relationType}" Target="${target}"`;
    relations.append(tagOf(`<${relations.prefix}Relationship ${attributes}/>`));
    return { root, id };
  }

  #rootOr(part: string, xml: string): Tag {
    if (!this.archive.has(part) && !this.#opened.has(part)) {
      this.#opened.set(part, { tree: parseMarkup(DECLARATION + xml) });
    }
    return this.root(part);
  }

  save(): Buffer {
    const changes = [...this.#opened].flatMap(([part, { tree, original }]) => {
      const xml = tree.toString();
      const inUtf8 = xml.replace(/^(<\?xml[^>]*encoding=["'])(?!utf-8)[^"']+/i, '$1UTF-8');
      return xml === original ? [] : [[part, inUtf8] as const];
    });
    return rewrite(this.archive, new Map(changes));
  }
}

interface Ensured {
  root: Tag;
  id?: string;
}
