// From text as ReadFile shows it, or as a model types it, back to the words of the document.

const SAME: [RegExp, string][] = [
  [/[‘’‚‛′ʼ]/g, "'"],
  [/[“”„‟″]/g, '"'],
  [/[‐-―−]/g, '-'],
  [/[\u00ad\u200b-\u200f\u2060\ufeff]/g, ''],
  [/\s/g, ' '],
];
const EMPHASIS = /(?<![\\\p{L}\p{N}*])(\*{1,3}|~~)(?=[^\s*])(.*?[^\s\\*])\1(?![\p{L}\p{N}*])/gu;
const LINK = /\[((?:\\.|[^[\]\n])*)\]\((<[^>\n]+>|[^\s)]+)\)/g;
const ASIDE =
  /\[(?:(?:Inserted|Moved here)(?: by [^:\]\n]*)?|Header|Footer|Hidden|Text box|Speaker notes|Not filled in|(?:Foot|End)note \d+):\s((?:\[[^\]]*\]|[^[\]])*)\]?/g;
const NO_TEXT =
  /\[(?:Deleted|Moved away)(?: by [^:\]\n]*)?: (?:\[[^\]]*\]|[^[\]])*\]|\[\^\d+\]|\[Picture \d+[^\]]*\]|\[Slide \d+ of [^\]]*\]|\| \[merged ←\] |\[merged ↑\]|^\|(?:-+\|)+$/gm;
/** A heading's or a list item's mark. */
export const LINE_MARK = /^\s*(#{1,6}|[-*•]) +/;

/** Text with look-alike characters made the same, and for each of its own, the place in `text`. */
export function fold(text: string): { folded: string; offsets: number[] } {
  const known = new Map<string, string>();
  const characters: string[] = [];
  const offsets: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const character = text[at]!;
    if (!known.has(character)) {
      const plain = SAME.reduce((result, pair) => result.replace(...pair), character);
      known.set(character, plain.normalize('NFKD'));
    }
    for (const part of known.get(character)!.split('')) {
      if (part === ' ' && characters.at(-1) === ' ') continue;
      characters.push(part);
      offsets.push(at);
    }
  }
  return { folded: characters.join(''), offsets: [...offsets, text.length] };
}

export function looksSame(a: string, b: string): boolean {
  return a === b || fold(a).folded === fold(b).folded;
}

/** Where `wanted` stands in `text`, look-alikes included, as pairs of start and end. */
export function rangesOf(text: string, wanted: string): [number, number][] {
  const [{ folded, offsets }, needle] = [fold(text), fold(wanted).folded];
  const ranges: [number, number][] = [];
  for (
    let at = needle ? folded.indexOf(needle) : -1;
    at >= 0;
    at = folded.indexOf(needle, at + 1)
  ) {
    const end = at + needle.length;
    // "cafe" is not the start of "café".
    if (offsets[end] !== offsets[end - 1]) ranges.push([offsets[at]!, offsets[end]!]);
  }
  return ranges;
}

/** Without links, labels such as `[Header: …]`, and what is shown but is not text. */
export function withoutLabels(markdown: string): string {
  let text = markdown.replace(LINK, '$1').replace(NO_TEXT, '').replaceAll('<br>', '\n');
  for (let last = ''; last !== text;) [last, text] = [text, text.replace(ASIDE, '$1')];
  return text;
}

/** Without the marks for bold, italic, struck and raised text, and without escapes. */
export function withoutEmphasis(markdown: string): string {
  const text = markdown.replace(EMPHASIS, (_, _mark, inner: string) =>
    inner.replace(EMPHASIS, '$2'),
  );
  return text.replace(/(?<!\\)<\/?su[pb]>/g, '').replace(/\\([*`~_<[\]\\&#>=|-])/g, '$1');
}

/** For a quote that begins or ends within emphasis or a label. */
export function withoutLooseMarks(markdown: string): string {
  return withoutEmphasis(markdown.replace(/(?<!\\)(\*+|~~)|(?<!\[[^\]]*)\]/g, ''));
}

/** How many footnotes and pictures it shows. */
export function anchorsIn(markdown: string): number {
  return markdown.match(/\[(\^|Picture )\d/g)?.length ?? 0;
}

export function addressesIn(markdown: string): string[] {
  return [...markdown.matchAll(LINK)].map(([, , address]) => address!);
}

/** Takes off a clause number of the same form as `label`: "4.3" for "4.2", "(c)" for "(iv)". */
export function withoutLabel(line: string, label: string): string {
  const form = label.replace(
    /(\d+)|(\b(?:[a-z]{1,2}|[ivxlc]+)\b)|[^\p{L}\d\s]/giu,
    (mark, digits, letters) =>
      digits ? '\\d+' : letters ? '(?:[a-zA-Z]{1,2}|[ivxlcIVXLC]+)' : `\\${mark}`,
  );
  return label ? line.replace(new RegExp(`^\\s*${form}\\s+`), '') : line;
}
