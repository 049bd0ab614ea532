import type { Style } from '../markdown';
import { childOf, elementsOf, indexBy, switchOf, valueOf, type Element } from '../xml';

/** What a named style, with those that it is based on, says about a paragraph or a run. */
export interface NamedStyle {
  id?: string;
  /** From 1. */
  heading?: number;
  listId?: string;
  listLevel?: string;
  font: Font;
}

export interface Font extends Style {
  family?: string;
  isHidden?: boolean;
}

const BODY_OUTLINE_LEVEL = 9;

export class Styles {
  readonly #elements: Map<string | undefined, Element>;
  readonly #resolved = new Map<string | undefined, NamedStyle>([[undefined, { font: {} }]]);

  constructor(root: Element | undefined) {
    this.#elements = indexBy(elementsOf(root, 'style'), 'styleId');
  }

  get(id: string | undefined): NamedStyle {
    const known = this.#resolved.get(id);
    if (known) return known;
    // A style may be based on itself, by way of others.
    this.#resolved.set(id, { font: {} });
    const element = this.#elements.get(id);
    const base = this.get(valueOf(element, 'basedOn'));
    const style = { ...withSettings(base, childOf(element, 'pPr')), id };
    const [isHeading, level] =
      /^(?:heading ?(\d)|title)$/i.exec(valueOf(element, 'name') ?? id!) ?? [];
    if (isHeading) style.heading = Number(level ?? 1);
    style.font = withFont(base.font, childOf(element, 'rPr'));
    this.#resolved.set(id, style);
    return style;
  }
}

export function withSettings(style: NamedStyle, settings: Element | undefined): NamedStyle {
  const [list, outline] = [childOf(settings, 'numPr'), valueOf(settings, 'outlineLvl')];
  if (!list && !outline) return style;
  const heading = Number(outline) < BODY_OUTLINE_LEVEL ? Number(outline) + 1 : undefined;
  return {
    ...style,
    heading: outline ? heading : style.heading,
    listId: valueOf(list, 'numId') ?? style.listId,
    listLevel: valueOf(list, 'ilvl') ?? style.listLevel,
  };
}

export function withFont(base: Font, settings: Element | undefined): Font {
  if (!settings) return base;
  const shift = valueOf(settings, 'vertAlign')?.slice(0, 3) ?? base.script;
  const [single, double] = [switchOf(settings, 'strike'), switchOf(settings, 'dstrike')];
  return {
    bold: switchOf(settings, 'b') ?? base.bold,
    italic: switchOf(settings, 'i') ?? base.italic,
    strike: double || (single ?? base.strike),
    script: shift === 'sup' || shift === 'sub' ? shift : undefined,
    family: childOf(settings, 'rFonts')?.attributes.ascii ?? base.family,
    isHidden: switchOf(settings, 'vanish') ?? base.isHidden,
  };
}

export function overlay(base: Font, font: Font): Font {
  return {
    ...base,
    ...Object.fromEntries(Object.entries(font).filter(([, value]) => value !== undefined)),
  };
}
