// A page shows a line from left to right, whichever way it is read. This undoes that, which is the
// reverse of Unicode's algorithm and has no single answer, so it gives the likeliest.

/** Letters only: Arabic digits run from left to right. */
export const RIGHT_TO_LEFT = /(?=[\u0590-\u08ff])\p{L}/u;

const BRACKETS = ['()', '[]', '{}'];

/** By words, of which a Latin name or address may have the longer ones. */
export function isRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const words = text.match(/[\p{L}\p{M}]+/gu)!;
  return words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= 0.4 * words.length;
}

/** `shown` is a line's words and spaces from the left, each word spelled as it is read. */
export function inReadingOrder(shown: string[]): string {
  const pieces = shown.flatMap((word) => (RIGHT_TO_LEFT.test(word) ? word : [...word]));
  const kinds = pieces.map(kindOf).join('');
  const isReversed = isRightToLeft(shown.join('')) || /^([^L]*R|,).*R[^L]*$/.test(kinds);
  const reversed = (from: number, to: number): string[] => {
    const runs = kinds.slice(from, to).matchAll(/L[^R]*[L9][%$]?|\$?9+(,9+)*[%$]?|./g);
    const texts = [...runs].map(({ 0: run, index }) =>
      pieces.slice(from + index, from + index + run.length).join(''),
    );
    return texts.reverse();
  };
  const parts = isReversed
    ? reversed(0, pieces.length)
    : [...kinds.matchAll(/R[^L]*R|./g)].flatMap(({ 0: run, index }) =>
        reversed(index, index + run.length),
      );
  return withBracketsFacingIn(parts.join(''));
}

function kindOf(piece: string): string {
  if (RIGHT_TO_LEFT.test(piece)) return 'R';
  if (/[\p{L}\p{M}]/u.test(piece)) return 'L';
  if (/\p{N}/u.test(piece)) return '9';
  if (/[%٪°]/.test(piece)) return '%';
  if (/\p{Sc}/u.test(piece)) return '$';
  return /[-.,:/٫٬]/.test(piece) ? ',' : ' ';
}

/** Programs differ on whether a mirrored bracket is stored as it looks, so its neighbours decide. */
function withBracketsFacingIn(text: string): string {
  let isOpen = false;
  return text.replace(/[()[\]{}]/g, (bracket, at: number) => {
    const startsWord = /^[\s([{]?$/.test(text.charAt(at - 1));
    const endsWord = /^[\s.,:;!?،؛؟)\]}]?$/.test(text.charAt(at + 1));
    isOpen = startsWord === endsWord ? !isOpen : startsWord;
    return BRACKETS.find((pair) => pair.includes(bracket))![isOpen ? 0 : 1]!;
  });
}
