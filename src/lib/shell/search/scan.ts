// The server's ranking, for the little that a device holds, with no index.
import type { Match, Source } from '#protocol/search/hits';
import type { Passage } from '#protocol/search/passages';
import { fold, searchableWordsOf, type Query, type Term } from '#protocol/search/query';
import { MOST_HITS } from '#protocol/search/results';

/** `words` has a space between words. The first part is the name, with no passage. */
interface Part {
  words: string;
  passage?: Passage;
}

export interface ScannedSource extends Source {
  parts: Part[];
}

export function scannedSource(source: Source, passages: Iterable<Passage>): ScannedSource {
  const spaced = (text: string): string => searchableWordsOf(text).join(' ');
  const parts = Array.from(passages, (passage) => ({ words: spaced(passage.text), passage }));
  return { ...source, parts: [{ words: spaced(source.name) }, ...parts] };
}

export function scan(sources: ScannedSource[], query: Query): Match[] {
  return sources
    .flatMap((source) => rate(source, query) ?? [])
    .sort((a, b) => a.tier - b.tier || b.score - a.score || b.changedAt - a.changedAt)
    .slice(0, MOST_HITS);
}

function rate(
  { parts, ...source }: ScannedSource,
  { terms, phrase, pieces }: Query,
): (Match & { tier: number; score: number }) | undefined {
  const withAll = (wanted: Term[]): Part[] =>
    terms.length === 0 ? [] : parts.filter((part) => wanted.every((term) => holds(part, term)));
  const rated = (tier: number, hits: Part[], score = hits.length / (parts.length + 3)) => {
    return { ...source, tier, score, passage: hits.find(({ passage }) => passage)?.passage };
  };

  const name = fold(source.name);
  const together = withAll(terms);
  if (pieces.length > 0 && pieces.every((piece) => name.includes(piece))) {
    return rated(0, together, -name.length);
  }
  const exact = together.filter((part) => holds(part, phrase));
  if (exact.length > 0) return rated(1, exact);
  if (together.length > 0) return rated(2, together);
  const [rarest] = terms.map((term) => withAll([term])).sort((a, b) => a.length - b.length);
  return rarest?.length ? rated(3, rarest) : undefined;
}

function holds({ words }: Part, term: Term): boolean {
  return words.search(term.inWords) >= 0;
}
