// XML as a tree that can be changed, and that is written out as it was read wherever it was not.
import { Parser } from 'htmlparser2';
import { damaged } from '../office/refusals';
import type { Element } from '../office/xml';

/** A string is raw XML. */
type Content = Tag | string;

export class Tag implements Element {
  /** Without its prefix, as are the names in `attributes`. */
  readonly name: string;
  /** With its colon. */
  readonly prefix: string;
  readonly attributes: Element['attributes'] = {};
  children: Content[] = [];
  parent?: Tag;
  /** The text directly within, with entities decoded. */
  text = '';
  close = '';

  constructor(
    fullName: string,
    public open: string,
  ) {
    this.prefix = fullName.slice(0, fullName.indexOf(':') + 1);
    this.name = fullName.slice(this.prefix.length);
  }

  tags(): Tag[] {
    return this.children.filter((child) => child instanceof Tag);
  }

  child(name: string): Tag | undefined {
    return this.tags().find((tag) => tag.name === name);
  }

  descendants(): Tag[] {
    return this.tags().flatMap((tag) => [tag, ...tag.descendants()]);
  }

  /** Nearest first. */
  ancestors(): Tag[] {
    return this.parent ? [this.parent, ...this.parent.ancestors()] : [];
  }

  sibling(offset: 1 | -1): Tag | undefined {
    const tags = this.parent?.tags() ?? [];
    return tags[tags.indexOf(this) + offset];
  }

  /** Each of the nodes leaves the place where it was. */
  insert(index: number, ...nodes: Content[]): this {
    for (const node of nodes) if (node instanceof Tag) node.remove().parent = this;
    this.children.splice(index, 0, ...nodes);
    return this;
  }

  append(...nodes: Content[]): this {
    return this.insert(Infinity, ...nodes);
  }

  before(...nodes: Content[]): void {
    this.parent!.insert(this.parent!.children.indexOf(this), ...nodes);
  }

  after(...nodes: Content[]): void {
    this.parent!.insert(this.parent!.children.indexOf(this) + 1, ...nodes);
  }

  remove(): this {
    this.parent?.children.splice(this.parent.children.indexOf(this), 1);
    this.parent = undefined;
    return this;
  }

  /** Puts a twin with another name in its place. */
  rename(name: string): void {
    const oldName = new RegExp(`(</?${this.prefix})${this.name}\\b`, 'g');
    this.after(tagOf(String(this).replace(oldName, `$1${name}`)));
    this.remove();
  }

  /** A copy with its attributes and nothing inside. */
  shell(): Tag {
    return tagOf(this.open + this.close);
  }

  toString(): string {
    const inner = this.children.join('');
    if (!inner || !this.open.endsWith('/>')) return this.open + inner + this.close;
    return `${this.open.slice(0, -2)}>${inner}</${this.prefix}${this.name}>`;
  }
}

/** The result has no name, and holds the top element and what lies around it. */
export function parseMarkup(xml: string, part = 'a part'): Tag {
  const whole = new Tag('', '');
  let [current, position] = [whole, 0];
  /** The tag at which the parser stands. What lies before it goes to the current element. */
  const takeTag = (): string => {
    const [start, end] = [xml.lastIndexOf('<', parser.endIndex), xml.indexOf('>', parser.endIndex)];
    if (start > position) current.children.push(xml.slice(position, start));
    return xml.slice(start, (position = end + 1));
  };
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const tag = new Tag(name, takeTag());
        for (const [key, value] of Object.entries(attributes)) {
          // As in `parseXml`, `r:id` counts before `id`.
          if (key !== 'id' || !tag.attributes.id) tag.attributes[key.replace(/.*:/, '')] = value;
        }
        current.append(tag);
        current = tag;
      },
      ontext: (text) => void (current.text += text),
      onclosetag(_, isImplied) {
        if (!isImplied) current.close = takeTag();
        else if (!current.open.endsWith('/>')) throw damaged(`${part} ends early`);
        current = current.parent!;
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  return whole.append(xml.slice(position));
}

export function tagOf(xml: string): Tag {
  return parseMarkup(xml).tags()[0]!.remove();
}
