import { Parser } from 'htmlparser2';
import { damaged } from './refusals';

/** Names come without their prefix, since every writer is free to choose its own. */
export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
}

export type Node = Element | string;

/** Elements with these names are handed over as they end and not kept, which bounds the tree. */
export type Takers = Record<string, (element: Element) => void>;

const CHUNK_BYTES = 1 << 20;

export function parseXml(bytes: Buffer, part: string, takers: Takers = {}): Element {
  const { parser, root, open } = treeBuilder(true, takers);
  const decoder = new TextDecoder(encodingOf(bytes));
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
  }
  const [top] = elementsOf(root);
  if (!top || open.length > 1) throw damaged(`${part} ends early`);
  return top;
}

export function parseHtml(html: string): Element {
  const { parser, root } = treeBuilder(false, {});
  parser.end(html);
  return root;
}

export function encodingOf(bytes: Buffer): string {
  if (bytes[0] === 0xff) return 'utf-16le';
  if (bytes[0] === 0xfe) return 'utf-16be';
  const declared = /^<\?xml[^>]*encoding=["']((?:iso|windows)[\w-]+)/i;
  return declared.exec(bytes.toString('latin1', 0, 100))?.[1] ?? 'utf-8';
}

function treeBuilder(xmlMode: boolean, takers: Takers) {
  const root: Element = { name: '', attributes: {}, children: [] };
  const open = [root];
  const takerOf = new Map(Object.entries(takers));
  const localNames = new Map<string, string>();
  const local = (name: string): string => {
    let found = localNames.get(name);
    if (!found) localNames.set(name, (found = name.slice(name.indexOf(':') + 1)));
    return found;
  };
  let current = root;
  const parser = new Parser(
    {
      onopentagname(name) {
        const element: Element = { name: local(name), attributes: {}, children: [] };
        if (!takerOf.has(element.name)) current.children.push(element);
        open.push((current = element));
      },
      onattribute(name, value) {
        // A slide has both `id` and `r:id`, in either order, and the second is the one that counts.
        if (name !== 'id' || !current.attributes.id) current.attributes[local(name)] = value;
      },
      ontext(text) {
        const last = current.children.length - 1;
        const before = last < 0 ? undefined : current.children[last];
        if (typeof before === 'string') current.children[last] = before + text;
        else current.children.push(text);
      },
      onclosetag() {
        takerOf.get(current.name)?.(current);
        if (open.length > 1) open.pop();
        current = open[open.length - 1]!;
      },
    },
    { xmlMode, recognizeSelfClosing: true },
  );
  return { parser, root, open };
}

export function elementsOf(parent: Element | undefined, name?: string): Element[] {
  return (parent?.children ?? []).filter(
    (node): node is Element => typeof node !== 'string' && (!name || node.name === name),
  );
}

export function childOf(parent: Element | undefined, name: string): Element | undefined {
  if (!parent) return undefined;
  for (const node of parent.children)
    if (typeof node !== 'string' && node.name === name) return node;
}

/** Elements of this name at any depth, but not those within one another. */
export function findAll(parent: Element | undefined, name: string): Element[] {
  return elementsOf(parent).flatMap((child) =>
    child.name === name ? child : findAll(child, name),
  );
}

export function find(parent: Element | undefined, name: string): Element | undefined {
  for (const child of elementsOf(parent)) {
    const found = child.name === name ? child : find(child, name);
    if (found) return found;
  }
}

export function textOf(node: Node | undefined): string {
  if (typeof node !== 'object') return node ?? '';
  let text = '';
  for (const child of node.children) text += textOf(child);
  return text;
}

/** Office Open XML keeps most settings as `<name val="…"/>`. */
export function valueOf(parent: Element | undefined, name: string): string | undefined {
  return childOf(parent, name)?.attributes.val;
}

export function isTrue(value: string | undefined): boolean {
  return value === '1' || value === 'true' || value === 'on';
}

/** A switch such as `<b/>` is on unless its value says otherwise. Undefined where it is absent. */
export function switchOf(parent: Element | undefined, name: string): boolean | undefined {
  const element = childOf(parent, name);
  return element && isTrue(element.attributes.val ?? '1');
}

export function indexBy(elements: Element[], attribute: string): Map<string | undefined, Element> {
  return new Map(elements.map((element) => [element.attributes[attribute], element]));
}

export function elementOf(
  name: string,
  attributes: Element['attributes'] = {},
  children: Node[] = [],
): Element {
  return { name, attributes, children };
}

/** The opposite of `valueOf`: a `<name val="…"/>` for each setting that has a value. */
export function settingsOf(
  name: string,
  values: Record<string, string | number | boolean | undefined>,
): Element {
  const children = Object.entries(values).flatMap(([key, value]) =>
    value === undefined ? [] : elementOf(key, { val: String(value) }),
  );
  return elementOf(name, {}, children);
}
