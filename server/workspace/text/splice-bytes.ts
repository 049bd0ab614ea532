interface Codec {
  encode(text: string): Buffer;
  decode(bytes: Buffer): string;
}

/**
 * Encodes `text` as an edit of `body`, for a file with stray bytes that would not survive being
 * decoded and encoded again. Unchanged lines, and the unchanged start and end, keep their bytes.
 */
export function spliceBytes(body: Buffer, text: string, { encode, decode }: Codec): Buffer[] {
  const head = longestPart(body.length, (n) => text.startsWith(decode(body.subarray(0, n))));
  const afterHead = text.slice(decode(body.subarray(0, head)).length);
  const rest = body.subarray(head);
  const tailOf = (n: number): Buffer => rest.subarray(rest.length - n);
  const tail = tailOf(longestPart(rest.length, (n) => afterHead.endsWith(decode(tailOf(n)))));
  const middle = afterHead.slice(0, afterHead.length - decode(tail).length);

  const oldLines = linesOf(rest.toString('latin1')).map((line) => Buffer.from(line, 'latin1'));
  const spellings = new Map(oldLines.map((line) => [decode(line), line]));
  const lines = linesOf(middle).map((line) => spellings.get(line) ?? encode(line));
  return [body.subarray(0, head), ...lines, tail];
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}

/** Bisects. A length that splits a character does not fit, so each try looks a little further. */
function longestPart(limit: number, fits: (length: number) => boolean): number {
  let low = 0;
  for (let high = limit; low < high;) {
    const middle = Math.ceil((low + high) / 2);
    const found = [0, 1, 2, 3].map((step) => middle + step).find((n) => n <= high && fits(n));
    if (found === undefined) high = middle - 1;
    else low = found;
  }
  return low;
}
