import type { Archive } from './archive';
import { escapeText, oneLine } from './markdown';

export interface Picture {
  /** The picture's file as the document holds it. */
  read(): Buffer;
  slide?: number;
}

const METAFILE = /[./-](emf|wmf|emz|wmz|pict?|svm)$/i;

/** Numbers a document's pictures: `[Picture 3: …]` in the text is `list[2]`. */
export class Pictures {
  readonly list: Picture[] = [];
  /** The slide that is being read. */
  slide?: number;
  readonly #numbers = new Map<string, number>();

  /** `source` is a file name or media type. A `key` gives a repeated picture one number. */
  mark(read: () => Buffer, source: string, description?: string, key?: string): string {
    if (METAFILE.test(source)) return leftOut('Drawing', description);
    const known = key === undefined ? undefined : this.#numbers.get(key);
    const number = known ?? this.list.push({ read, slide: this.slide });
    if (key !== undefined) this.#numbers.set(key, number);
    return markOf(`Picture ${number}`, description);
  }

  markPart(archive: Archive, part: string | undefined, description?: string): string {
    if (!part || !archive.has(part)) return markOf('Picture, not in this file', description);
    return this.mark(() => archive.read(part), part, description, part);
  }
}

/** Stands where the document has something that cannot be given as text or as a picture. */
export function leftOut(what: string, description?: string): string {
  return markOf(`${what}, left out`, description);
}

function markOf(label: string, description = ''): string {
  const text = escapeText(oneLine(description));
  return text ? `[${label}: ${text}]` : `[${label}]`;
}
