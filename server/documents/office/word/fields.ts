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
