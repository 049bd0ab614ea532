import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { HoldallError } from '#protocol/errors';
import { nameOf } from '#protocol/paths';
import { fold, parseQuery, termFinder, type Query } from '#protocol/search/query';

/** One batch of lines takes a sound pattern about a millisecond. */
const LONGEST_STALL_MS = 500;
const MATCH_ALL = new Script('(({ texts, pattern }) => texts.map((t) => t.search(pattern)))(task)');
/** Dots, round brackets and a last question mark are far more often meant as they stand. */
const REGEXP_SYNTAX = /[\\^|*[{]|.\+|\$$|\?./;
/** As in `lease *.pdf`, where the star is no repeat. */
const EXTENSION_AMONG_WORDS = / \*\.\w+(?= |$)/g;

/** Takes a pattern as plain text, and also as words or as a regular expression, by its looks. */
export class SearchPattern {
  static readonly TOO_SLOW = new HoldallError(
    'timed-out',
    'The pattern is too slow to match: simplify it',
  );

  /** It is surely meant for names, as `*.pdf` or `bills/*` is. */
  readonly isGlob: boolean;
  /** Absent for a regular expression, and where there is no word. */
  readonly words?: Query;
  readonly #content: RegExp;
  readonly #name: RegExp;
  readonly #realm = createContext();

  constructor(pattern: string) {
    const text = pattern.normalize();
    this.isGlob = /^(\S*\/)?\*\S*$/.test(text);
    const query = parseQuery(text);
    const hasSyntax = REGEXP_SYNTAX.test(text.replace(EXTENSION_AMONG_WORDS, ''));
    const isExpression = this.isGlob || (hasSyntax && isRegExp(text));
    if (!isExpression && query.terms.length > 0) this.words = query;
    const letters = text.replace(/\\./g, '');
    const flags = this.words || letters === letters.toLowerCase() ? 'i' : '';
    const readings = [escaped(text), ...(isRegExp(text) ? [text] : [])];
    this.#content = new RegExp(readings.join('|'), flags);
    const glob = picomatch.makeRe(`**/${text}`, { dot: true });
    this.#name = new RegExp([...readings, glob.source].join('|'), flags);
  }

  /** Where each line matches, or -1. */
  inLines(lines: string[]): number[] {
    const columns = this.#search(lines, this.#content);
    return lines.map((line, index) => {
      const column = columns[index] ?? -1;
      return column < 0 ? this.#findWords(line) : column;
    });
  }

  named<Entry extends { path: string }>(entries: Entry[]): Entry[] {
    const matching = (textOf: (path: string) => string): number[] =>
      this.#search(
        entries.map(({ path }) => textOf(path).normalize()),
        this.#name,
      );
    const inNames = matching(nameOf);
    const inPaths = this.#content.source.includes('/') ? matching(String) : [];
    return entries.filter((_, n) => Math.max(inNames[n] ?? -1, inPaths[n] ?? -1) >= 0);
  }

  /** Where the first of the words stands, if all are there. */
  #findWords(line: string): number {
    const terms = this.words?.terms;
    if (!terms || !line) return -1;
    const startIn = (text: string): number => {
      const spansOf = termFinder(text);
      return Math.min(...terms.map((term) => spansOf(term)[0]?.[0] ?? -1));
    };
    // Folded, most lines are ASCII, in which a miss shows far sooner.
    return startIn(fold(line)) < 0 ? -1 : startIn(line);
  }

  /** A script's time limit is the one way to interrupt a pattern that backtracks for ever. */
  #search(texts: string[], pattern: RegExp): number[] {
    this.#realm.task = { texts, pattern };
    try {
      return MATCH_ALL.runInContext(this.#realm, { timeout: LONGEST_STALL_MS }) as number[];
    } catch {
      throw SearchPattern.TOO_SLOW;
    }
  }
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function isRegExp(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
