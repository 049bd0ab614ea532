import { TICKED, UNTICKED } from '../markdown';
import { childOf, elementsOf, switchOf, valueOf, type Element } from '../xml';

/** The address that a field's instruction links to, if it is a link to outside the document. */
export function linkOfField(instruction: string): string | undefined {
  const [, quoted, bare] = /^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s\\"]\S*))/i.exec(instruction) ?? [];
  const [, place] = /\\l\s+"([^"]+)"/.exec(instruction) ?? [];
  const address = quoted ?? bare;
  return address && place ? `${address}#${place}` : address;
}

/** Fields nest, and may span paragraphs. Each has an instruction, and then the result that shows. */
export class Fields {
  readonly #open: { instruction: string; hasResult: boolean; link?: string }[] = [];

  begin(): void {
    this.#open.push({ instruction: '', hasResult: false });
  }

  /** Takes text if it is part of an instruction, and says whether it was. */
  takes(text: string): boolean {
    const field = this.#open.findLast(({ hasResult }) => !hasResult);
    if (field) field.instruction += text;
    return field !== undefined;
  }

  separate(): void {
    const field = this.#open.at(-1);
    if (field) Object.assign(field, { hasResult: true, link: linkOfField(field.instruction) });
  }

  end(): void {
    this.#open.pop();
  }

  get link(): string | undefined {
    return this.#open.findLast(({ link }) => link)?.link;
  }
}

/** The older kind of tick box and drop-down list keeps its value in settings, and not as text. */
export function formValueOf(field: Element | undefined): string {
  const [box, list] = [childOf(field, 'checkBox'), childOf(field, 'ddList')];
  if (box) return (switchOf(box, 'checked') ?? switchOf(box, 'default')) ? TICKED : UNTICKED;
  const chosen = Number(valueOf(list, 'result') ?? valueOf(list, 'default') ?? 0);
  return elementsOf(list, 'listEntry')[chosen]?.attributes.val ?? '';
}
