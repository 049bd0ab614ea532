// What the user points at travels in the message's own text, so it is drafted, queued, edited and
// exported like the rest. It is a Markdown quote whose last line links to the place:
//
//   > The Buyer pays within thirty days.
//   > — [Contract.docx, page 3](/clients/Contract.docx#page=3)
import { nameOf } from './paths';
import { decoded, describePlace, encoded, fragmentOf, placeIn, type Place } from './place';

export interface Quote {
  path: string;
  /** Its `text` is what is quoted. Part of a picture has none. */
  place: Place;
}

const SOURCE = /^> — \[.*\]\(\/([^\s#]+)(?:#(\S*))?\)$/;

export function labelOf({ path, place }: Quote): string {
  return [nameOf(path), describePlace(path, place)].filter(Boolean).join(', ');
}

export function joinQuotes(quotes: Quote[], typed: string): string {
  return quotes.map(markdownOf).join('') + typed;
}

/** A quote without such a last line is the user's own, and stays in what is typed. */
export function splitQuotes(text: string): { quotes: Quote[]; typed: string } {
  const quotes: Quote[] = [];
  const typed = text.replace(/^> [^\n]*(?:\n> [^\n]*)*(?:\n\n?)?/gm, (block) => {
    const lines = block.trimEnd().split('\n');
    const [, path, fragment] = SOURCE.exec(lines.pop()!) ?? [];
    if (!path) return block;
    const text = lines.map((line) => line.slice(2)).join('\n');
    quotes.push({ path: decoded(path), place: { ...(fragment ? placeIn(fragment) : {}), text } });
    return '';
  });
  return { quotes, typed };
}

function markdownOf(quote: Quote): string {
  const { path, place } = quote;
  const label = labelOf(quote).replace(/[\\[\]]/g, '\\$&');
  const href = [path.split('/').map(encoded).join('/'), fragmentOf(place)].filter(Boolean);
  const source = `— [${label.replace(/\s/g, ' ')}](/${href.join('#')})`;
  return `> ${[...(place.text ? place.text.split('\n') : []), source].join('\n> ')}\n\n`;
}
