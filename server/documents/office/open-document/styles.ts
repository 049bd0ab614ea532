import type { Style } from '../markdown';
import { childOf, elementsOf, type Element } from '../xml';

/** The named and automatic styles of one part, each with what it inherits. */
export class Styles {
  readonly #elements = new Map<string, Element>();
  readonly #fonts = new Map<string | undefined, Style>();

  add(group: Element | undefined): this {
    this.#fonts.clear();
    for (const style of elementsOf(group)) {
      const kind = style.name === 'style' ? '' : `${style.name} `;
      const name = style.name === 'outline-style' ? '' : style.attributes.name;
      this.#elements.set(kind + name, style);
    }
    return this;
  }

  /** A style and those that it is based on, nearest first. */
  lineOf(name: string | undefined): Element[] {
    const line: Element[] = [];
    let style = name ? this.#elements.get(name) : undefined;
    while (style && !line.includes(style)) {
      line.push(style);
      style = this.#elements.get(style.attributes['parent-style-name'] ?? '');
    }
    return line;
  }

  setting(name: string | undefined, group: string, setting: string): string | undefined {
    return this.lineOf(name)
      .map((style) => childOf(style, `${group}-properties`)?.attributes[setting])
      .find((value) => value !== undefined);
  }

  list(name: string | undefined): Element | undefined {
    return this.#elements.get(`list-style ${name}`);
  }

  get outline(): Element | undefined {
    return this.#elements.get('outline-style ');
  }

  /** Holds only what the style sets, so that it can be spread over the style around it. */
  font(name: string | undefined): Style {
    let font = this.#fonts.get(name);
    if (font) return font;
    this.#fonts.set(name, (font = {}));
    const [weight, slant, line, position, display] = [
      'font-weight',
      'font-style',
      'text-line-through-style',
      'text-position',
      'display',
    ].map((setting) => this.setting(name, 'text', setting));
    if (weight) font.bold = weight === 'bold' || Number(weight) >= 600;
    if (slant) font.italic = slant !== 'normal';
    if (line) font.strike = line !== 'none';
    if (position) font.script = scriptAt(position);
    if (display === 'none') font.aside = 'Hidden';
    return font;
  }
}

function scriptAt(position: string): Style['script'] {
  if (position.startsWith('super') || parseFloat(position) > 0) return 'sup';
  return position.startsWith('sub') || parseFloat(position) < 0 ? 'sub' : undefined;
}
