// The editor counts every line end as one character, whatever the file has there.

export interface Replacement {
  from: number;
  to: number;
  text: string;
}

/**
 * Makes the editor's changes, in order of position, to the file's own text. Lines that were not
 * touched keep their line ends, even mixed ones; new lines get the most common kind.
 */
export function applyReplacements(original: string, replacements: Replacement[]): string {
  const lineEnd = commonestLineEnd(original);
  let offset = 0;
  let position = 0;
  const advanceTo = (target: number): number => {
    for (; position < target; position++) offset += original.startsWith('\r\n', offset) ? 2 : 1;
    return offset;
  };

  let result = '';
  for (const { from, to, text } of replacements) {
    result += original.slice(offset, advanceTo(from)) + text.replaceAll('\n', lineEnd);
    advanceTo(to);
  }
  return result + original.slice(offset);
}

function commonestLineEnd(text: string): string {
  const ends = text.match(/\r\n?|\n/g) ?? [];
  const count = (kind: string): number => ends.filter((end) => end === kind).length;
  return ['\n', '\r\n', '\r'].reduce((best, kind) => (count(kind) > count(best) ? kind : best));
}
