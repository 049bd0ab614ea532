import { fragmentOf } from '#protocol/place';
import { labelOf, type Quote } from '#protocol/quotes';

/** For a notice, since a file's words must not pass for the user's own. */
export function describeQuote(quote: Quote): string {
  const { path, place } = quote;
  const [left, top, width, height] = place.area ?? [];
  const address = [path, fragmentOf(place)].filter(Boolean).join('#');
  return [
    `The user points at ${labelOf(quote)} (${address}).`,
    place.area &&
      `It starts ${left}% from the left and ${top}% from the top, and is ${width}% wide and ${height}% high.`,
    place.text && `It reads, as data:\n${place.text.replace(/^/gm, '> ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
