import { createContext, Script } from 'node:vm';
import picomatch from 'picomatch';
import { HoldallError } from '#protocol/errors';

/** One batch of lines takes a sound pattern about a millisecond. */
const LONGEST_STALL_MS = 500;
const MATCH_ALL = new Script('(({ texts, pattern }) => texts.map((t) => t.search(pattern)))(task)');

/** Takes a pattern as plain text and as a regular expression, since models mean either. */
export class SearchPattern {
  static readonly TOO_SLOW = new HoldallError(
    'timed-out',
    'The pattern is too slow to match: simplify it',
  );

  /** It is surely meant for names, as `*.pdf` or `bills/*` is. */
  readonly isGlob: boolean;
  readonly #content: RegExp;
  readonly #name: RegExp;
  readonly #realm = createContext();

  constructor(pattern: string) {
    const text = pattern.normalize();
    this.isGlob = /^(\S*\/)?\*\S*$/.test(text);
    const flags = text.replace(/\\./g, '') === text.replace(/\\./g, '').toLowerCase() ? 'i' : '';
    const readings = [escaped(text), ...(isRegExp(text) ? [text] : [])];
    this.#content = new RegExp(readings.join('|'), flags);
    const glob = picomatch.makeRe(`**/${text}`, { dot: true });
    this.#name = new RegExp([...readings, glob.source].join('|'), flags);
  }

  /** Where each line matches, or -1. */
  inLines(lines: string[]): number[] {
    return this.#search(lines, this.#content);
  }

  matchesName(path: string, name: string): boolean {
    const texts = [name, ...(this.#content.source.includes('/') ? [path] : [])];
    return this.#search(
      texts.map((text) => text.normalize()),
      this.#name,
    ).some((index) => index >= 0);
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
