import type { Term } from '#protocol/search/query';

const PLAIN_WORD = /^[^\d ]{3,40}$/;
const MOST_COMPOUNDS = 200;

/** The words of an index, by which a term becomes a query. Some may have left the index since. */
export class Vocabulary {
  readonly #words = new Set<string>();
  /** The same as one text, a line each, in which a part is found far sooner. */
  #lines = '\n';

  add(words: string[]): this {
    for (const word of words) {
      if (this.#words.has(word) || !PLAIN_WORD.test(word)) continue;
      // A copy, as a slice would keep all of its passage in memory.
      const copy = Buffer.from(word).toString();
      this.#words.add(copy);
      this.#lines += `${copy}\n`;
    }
    return this;
  }

  /** For FTS5. Words hold no quote, so nothing that the user types can end the string. */
  expressionOf(term: Term): string {
    const { words, isPrefix, others } = term;
    const typed = words.join(' ');
    const forms = others.filter((one) => this.#words.has(one) || !PLAIN_WORD.test(one));
    const rest = [...forms, ...this.#compoundsOf(term)]
      .filter((one) => (isPrefix ? !one.startsWith(typed) : one !== typed))
      .map((one) => ` OR "${one}"`);
    return `("${typed}"${isPrefix ? '*' : ''}${rest.join('')})`;
  }

  #compoundsOf({ part, inWords }: Term): string[] {
    const [lines, found] = [this.#lines, [] as string[]];
    for (let end = 0; part && found.length < MOST_COMPOUNDS;) {
      const at = lines.indexOf(part, end);
      if (at < 0) break;
      end = lines.indexOf('\n', at);
      const word = lines.slice(lines.lastIndexOf('\n', at) + 1, end);
      if (!word.startsWith(part) && word.search(inWords) >= 0) found.push(word);
    }
    return found;
  }
}
