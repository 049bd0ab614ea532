// A document's Markdown names each page, sheet or slide in a mark, on a line of its own:
//   [Page 2 of 9]   [Slide 3 of 12, hidden]   [Sheet "Sales", 40 rows]

/** `note` is one line of plain words about the part, such as "hidden" or "40 rows". */
export type Mark =
  | { kind: 'page' | 'slide'; number: number; of: number; note?: string }
  | { kind: 'sheet'; name: string; note?: string };

const MARK =
  /^\[(?:(Page|Slide) (\d+) of (\d+)|Sheet ("(?:[^"\\]|\\["\\bfnrt]|\\u[\da-f]{4})*"))(?:, (.+))?\]$/;
const MARK_LIKE = /^\[(?=(?:Page|Slide) \d+ of \d+|Sheet ")/gm;

export function pageMark(number: number, of: number, note?: string): string {
  return markOf(`Page ${number} of ${of}`, note);
}

export function slideMark(number: number, of: number, note?: string): string {
  return markOf(`Slide ${number} of ${of}`, note);
}

export function sheetMark(name: string, note?: string): string {
  return markOf(`Sheet ${JSON.stringify(name)}`, note);
}

function markOf(part: string, note?: string): string {
  return note ? `[${part}, ${note}]` : `[${part}]`;
}

export function parseMark(line: string): Mark | undefined {
  const [isMark, kind, number, of, name, note] = MARK.exec(line) ?? [];
  if (!isMark) return undefined;
  if (name)
    return { kind: 'sheet', name: JSON.parse(name.replace(/\p{Cc}/gu, ' ')) as string, note };
  return { kind: kind === 'Page' ? 'page' : 'slide', number: Number(number), of: Number(of), note };
}

/** Where a mark is, for people: "page 2", "slide 3" or "sheet Sales". */
export function placeOf(mark: Mark): string {
  return `${mark.kind} ${mark.kind === 'sheet' ? mark.name : mark.number}`;
}

/** For a document's own text, so that a line which looks like a mark is not taken for one. */
export function escapeMarks(text: string): string {
  return text.replace(MARK_LIKE, '\\[');
}
