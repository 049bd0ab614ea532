import mammoth from 'mammoth';

/** The parts of mammoth's document tree that carry text or structure. */
interface Element {
  type: string;
  children?: Element[];
  value?: string;
  styleName?: string | null;
  numbering?: { level: string } | null;
  colSpan?: number;
}

interface Document extends Element {
  notes: { resolve(reference: Element): { body: Element[] } | null };
}

/** Walks the tree itself, since mammoth's plain text runs a table's cells together. */
export async function* convert(buffer: Buffer): AsyncGenerator<string> {
  let text = '';
  const transformDocument = (document: Document): Document => {
    text = textOf(document, document);
    return { ...document, children: [] };
  };
  await mammoth.convertToHtml({ buffer }, { transformDocument });
  yield text;
}

function textOf(element: Element, document: Document): string {
  const all = (elements: Element[] = []): string =>
    elements.map((child) => textOf(child, document)).join('');
  switch (element.type) {
    case 'text':
      return element.value ?? '';
    case 'tab':
      return '\t';
    case 'break':
      return '\n';
    case 'image':
      return '[picture]';
    case 'noteReference':
      return ` [note: ${all(document.notes.resolve(element)?.body).trim()}]`;
    case 'paragraph':
      return `${markerOf(element)}${all(element.children)}\n`;
    case 'tableRow':
      return `|${all(element.children)}\n`;
    case 'tableCell': {
      const content = all(element.children).trim().replaceAll('\n', ' ');
      return ` ${content} ${'|'.repeat(element.colSpan ?? 1)}`;
    }
    default:
      return all(element.children);
  }
}

function markerOf({ styleName, numbering }: Element): string {
  const [, level] = /^heading (\d)$/i.exec(styleName ?? '') ?? [];
  if (level) return `${'#'.repeat(Number(level))} `;
  return numbering ? `${'  '.repeat(Number(numbering.level))}- ` : '';
}
