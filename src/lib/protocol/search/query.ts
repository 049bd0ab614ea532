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

/** Any less, and "rent" would find "current", or "lease" "please". */
const COMPOUND = { shortestPart: 5, shortestStart: 3 };
/** English endings that take one another's place, with the plurals of its neighbours. */
const ENDINGS = ' e s es en ed ing ings ion ions ation ations ment ments'.split(' ');
/** A stem of three letters takes fewer, as "car" and "care" are not kin. */
const SHORT_ENDINGS = ['', 's', 'ed', 'ing', 'ment', 'ments'];
const Y_ENDINGS = ['y', 'ies', 'ied'];
const GROUPED_NUMBER = /(?<!\d)\d{1,3}(?:,\d\d)*(?:[ ,.'’]\d{3})+(?!\d)/g;
/** Where the thousands are parted, in the West and in India. */
const GROUPINGS = [/(?<=\d)(?=(?:\d{3})+(?!\d))/g, /(?<=\d)(?=(?:\d\d)*\d{3}(?!\d))/g];
const BETWEEN_TERMS = /(?!(?<=(?<!\d)\d{1,3}) \d{3}(?!\d))[\s\p{Cc}\p{Cs}]+/u;
const HYPHENATED = /(?<!\p{L})(\p{L}+)[-\u2010\u00ad]\s+(\p{L}+)/gu;

/** Words that must follow one another. */
export interface Term {
  words: string[];
  /** The last word also finds longer ones that begin with it. */
  isPrefix: boolean;
  /** Other forms of the word, or other groupings of the number, with a space between words. */
  others: string[];
  /** Finds all of these, and compounds, among folded words that have a space between them. */
  inWords: RegExp;
  /** The same in ASCII text as it stands, which is ten times as fast as splitting it. */
  inAscii: RegExp;
  /** Set if it is also found as a later part of a compound. */
  part?: string;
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

/** What a text is found by: its words, and then those that a line's end has parted, made whole. */
export function searchableWordsOf(text: string): string[] {
  return [...wordsOf(text), ...hyphenatedIn(text).map(({ word }) => word)];
}

/** Quotes and "OR" are text like any other. In a name, a star stands for anything. */
export function parseQuery(text: string): Query {
  const folded = fold(text);
  const terms = folded
    .split(BETWEEN_TERMS)
    .filter((piece) => wordsOf(piece).length > 0)
    .map((piece, index, all) => {
      const words = wordsOf(piece);
      const last = words.at(-1) ?? '';
      const shortest = SHORTEST_PREFIX[index === all.length - 1 ? 'last' : 'other'];
      const isPart = words.length === 1 && last.length >= COMPOUND.shortestPart && !/\d/.test(last);
      const others = /\d/.test(piece) ? groupingsOf(piece) : formsOf(words);
      return termOf(words, last.length >= shortest, others, isPart ? last : undefined);
    });
  const phrase = termOf(terms.flatMap(({ words }) => words));
  return { terms, phrase, pieces: folded.split(/[\s\p{Cc}\p{Cs}*]+/u).filter(Boolean) };
}

export type Span = [start: number, end: number];

/** Gives a way to find each place where a term stands in the text. */
export function termFinder(text: string): (term: Term) => Span[] {
  const whole = ASCII.test(text) ? (term: Term) => spansOf(text, term.inAscii) : wordFinder(text);
  const parted = hyphenatedIn(text);
  return (term) => [
    ...whole(term),
    ...parted.filter(({ word }) => word.search(term.inWords) >= 0).map(({ span }) => span),
  ];
}

function wordFinder(text: string): (term: Term) => Span[] {
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
  let words = '';
  for (const { 0: word, index } of text.matchAll(WORD)) {
    starts.set(words.length, index);
    words += `${fold(word)} `;
    ends.set(words.length - 1, index + word.length);
  }
  return ({ inWords }) =>
    spansOf(words, inWords).map(([start, end]) => [starts.get(start) ?? 0, ends.get(end) ?? 0]);
}

function spansOf(text: string, pattern: RegExp): Span[] {
  if (text.search(pattern) < 0) return [];
  return Array.from(text.matchAll(pattern), ({ 0: match, index }) => [index, index + match.length]);
}

function hyphenatedIn(text: string): { word: string; span: Span }[] {
  if (!/\S[-\u2010\u00ad]\s/.test(text)) return [];
  return Array.from(text.matchAll(HYPHENATED), ({ 0: all, 1: start, 2: end, index }) => ({
    word: fold(`${start}${end}`),
    span: [index, index + all.length],
  }));
}

/** A word holds nothing that a pattern would act on. */
function termOf(words: string[], isPrefix = false, others: string[] = [], part?: string): Term {
  const patternOf = (letter: string, gap: string): RegExp => {
    const typed = words.length > 0 ? words.join(' ') + (isPrefix ? `${letter}*` : '') : '(?!)';
    const compound = part ? [`${letter}{${COMPOUND.shortestStart},}${part}${letter}*`] : [];
    const any = [typed, ...others, ...compound].join('|').replaceAll(' ', gap);
    return new RegExp(`(?<!${letter})(?:${any})(?!${letter})`, 'gi');
  };
  const [inWords, inAscii] = [patternOf('\\S', ' '), patternOf('[a-z\\d]', '[^a-z\\d]+')];
  return { words, isPrefix, others, part, inWords, inAscii };
}

/** Most of what this makes is no word, and so finds nothing. */
function formsOf(words: string[]): string[] {
  const word = words.join(' ');
  if (!/^[a-z]+$/.test(word)) return [];
  const swap = (from: string[], to: string[], shortestStem: number): string[] =>
    from
      .filter((ending) => word.endsWith(ending) && word.length - ending.length >= shortestStem)
      .map((ending) => word.slice(0, word.length - ending.length))
      .flatMap((stem) => to.map((ending) => stem + ending));
  const last = /(.)s?$/.exec(word)?.[1] ?? '';
  const [, single] = /^(.+(.))\2(?:ed|ing)$/.exec(word) ?? [];
  const forms = [
    swap(ENDINGS, ENDINGS, 4),
    swap(SHORT_ENDINGS, SHORT_ENDINGS, 3),
    swap(['e', 'es', 'ed', 'ing'], ['e', 'es', 'ed', 'ing'], 3),
    swap(Y_ENDINGS, Y_ENDINGS, 3),
    // "ship" and "shipped".
    swap(['', 's'], [`${last}ed`, `${last}ing`], 3),
    single ? [single, `${single}s`] : [],
  ];
  return [...new Set(forms.flat())];
}

function groupingsOf(piece: string): string[] {
  const plain = piece.replace(GROUPED_NUMBER, (number) => number.replace(/\D/g, ''));
  const all = [plain, ...GROUPINGS.map((places) => plain.replace(places, ' '))];
  return [...new Set(all.map((one) => wordsOf(one).join(' ')))];
}
