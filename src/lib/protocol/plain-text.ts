const RULE = /^[ \t|:=*_-]{3,}$|^[ \t]*(?:```|~~~).*/gm;
const LINE_START = /^[ \t]*(?:> ?)*(?:#{1,6} |[-*+] (?:\[[ x]\] )?|\| ?)?/gm;
const LINK = /!?\[([^[\]\n]*)\]\([^()\n]*(?:\([^()\n]*\)[^()\n]*)?\)/g;
const EMPHASIS =
  /(?<![\\*])(\*{1,3}|~~|`+|\b_{1,2})([^\s*_`~](?:.{0,500}?[^\s\\])??)\1(?!_|(?<=_)\w)/g;

/** The words of some Markdown, each on its own line still. No parser, as it may be a cut-out. */
export function withoutMarks(markdown: string): string {
  return markdown
    .replace(RULE, '')
    .replace(LINE_START, '')
    .replace(LINK, '$1')
    .replace(EMPHASIS, '$2')
    .replace(EMPHASIS, '$2')
    .replace(/<\/?su[bp]>|\[\^\w+\]| \|$/gm, '')
    .replace(/(?: {1,2}\|)+ /g, ' · ')
    .replaceAll('<br>', ' ')
    .replace(/\\([!-/:-@[-`{-~])/g, '$1');
}
