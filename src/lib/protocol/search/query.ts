// What counts as a word and as a match. The server's index and the offline search both use these.

/** Scripts written without spaces. Each character is a word, so a term is found as a run of them. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD = new RegExp(
  String.raw`[${UNSPACED}][\p{M}ﾞﾟ]*|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}\u00ad])+`,
  'gu',
);
const ASCII = /^\p{ASCII}*$/u;
/** Accents, Hebrew and Arabic vowel signs, and what cannot be seen. Other marks spell the word. */
const IGNORED =
  /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\p{Default_Ignorable_Code_Point}/gu;
/** Letters that Unicode does not take apart, and that people type without their accent. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const UNPLAIN_LETTER = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Shorter words begin too many others. The last term may still be being typed. */
const SHORTEST_PREFIX = { last: 2, other: 4 };

/** Words that must follow one another. */
export interface Term {
  words: string[];
  /** The last word also finds longer ones that begin with it. */
  isPrefix: boolean;
}

export interface Query {
  /** One for each piece between spaces. All must be found. */
  terms: Term[];
  /** All the words, whole and in their order. It ranks first. */
  phrase: Term;
  /** The pieces with their punctuation, as any part of a name matches. */
  pieces: string[];
}

/** Equal for texts that differ only in case, accents or the width of their letters. */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(IGNORED, '')
    .replace(UNPLAIN_LETTER, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize();
}

export function wordsOf(text: string): string[] {
  const folded = fold(text);
  return folded.match(ASCII.test(folded) ? /[a-z\d]+/g : WORD) ?? [];
}

/** No character has a meaning of its own: quotes, stars and "OR" are text like any other. */
export function parseQuery(text: string): Query {
  const pieces = fold(text)
    .split(/[\s\p{Cc}\p{Cs}]+/u)
    .filter(Boolean);
  const terms = pieces
    .map(wordsOf)
    .filter((words) => words.length > 0)
    .map((words, index, all) => {
      const shortest = SHORTEST_PREFIX[index === all.length - 1 ? 'last' : 'other'];
      return { words, isPrefix: (words.at(-1)?.length ?? 0) >= shortest };
    });
  return { terms, phrase: { words: terms.flatMap(({ words }) => words), isPrefix: false }, pieces };
}

export type Span = [start: number, end: number];

/** Gives a way to find each place where a term stands in the text. */
export function termFinder(text: string): (term: Term) => Span[] {
  if (ASCII.test(text)) return (term) => spansInAscii(text, term);
  const found = [...text.matchAll(WORD)];
  const words = found.map(([word]) => fold(word));
  return (term) =>
    startsOf(term, words).map((start) => {
      const [first, last] = [found[start], found[start + term.words.length - 1]];
      return [first?.index ?? 0, (last?.index ?? 0) + (last?.[0].length ?? 0)];
    });
}

/** Ten times as fast as splitting the text. A word holds nothing that a pattern would act on. */
function spansInAscii(text: string, { words, isPrefix }: Term): Span[] {
  if (words.length === 0) return [];
  const end = isPrefix ? '[a-z\\d]*' : '(?![a-z\\d])';
  const pattern = new RegExp(`(?<![a-z\\d])${words.join('[^a-z\\d]+')}${end}`, 'gi');
  return Array.from(text.matchAll(pattern), ({ 0: match, index }) => [index, index + match.length]);
}

/** Each index in `words` at which the term starts. */
function startsOf({ words: wanted, isPrefix }: Term, words: string[]): number[] {
  const last = wanted.length - 1;
  const fits = (word: string | undefined, n: number): boolean =>
    isPrefix && n === last ? !!word?.startsWith(wanted[n] ?? '') : word === wanted[n];
  const starts: number[] = [];
  for (let start = 0; start < words.length; start++) {
    if (fits(words[start], 0) && wanted.every((_, n) => fits(words[start + n], n)))
      starts.push(start);
  }
  return starts;
}
