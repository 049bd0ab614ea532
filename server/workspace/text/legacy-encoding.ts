// Text that is not Unicode does not say how it is encoded, so this is always a guess.
import chardet from 'chardet';
import iconv from 'iconv-lite';
import { KiB } from '#protocol/limits';

export const WESTERN = 'windows-1252';

const SAMPLE_BYTES = 16 * KiB;
/** What spreadsheets save as, for a file too short for chardet's statistics. */
const FALLBACKS = {
  latin: [WESTERN, 'windows-1250', 'macintosh', 'cp850'],
  other: ['windows-1251', 'shift_jis', 'gbk', 'big5', 'euc-kr', 'windows-1253'],
};
/** What a wrong encoding makes of words: gaps, and signs or capitals inside them. */
const ODDITY = /[\ufffd\x80-\x9f]|(?<=\p{LC})[\p{S}\p{No}†‡‰‚„](?=\p{LC})|(?<=\p{Ll})\p{Lu}/gu;
/** From this many bytes past ASCII on, chardet is sure of other scripts. */
const ENOUGH_FOR_CHARDET = 200;

export function legacyEncoding(bytes: Buffer): string {
  const words = bytes.toString('latin1').split(/[\t-\r -@]+/);
  const sample = words
    .filter((word) => /[\x80-\xff]/.test(word))
    .join(' ')
    .slice(0, SAMPLE_BYTES);
  const high = sample.replace(/[^\x80-\xff]/g, '').length;
  const inRuns = sample.match(/[\x80-\xff]{3,}|(?:[\x81-\x9f].){2,}/g)?.join('').length ?? 0;
  const isLatin = inRuns < high / 2;
  const likeliest = isLatin
    ? likeliestLatin(bytes.subarray(0, SAMPLE_BYTES), high)
    : (guessesFor(Buffer.from(sample, 'latin1'), { isLatin })[0]?.name.toLowerCase() ?? WESTERN);
  if (!isLatin && high >= ENOUGH_FOR_CHARDET) return likeliest;

  const oddities = (name: string): number => {
    const found: string[] = iconv.decode(bytes, name as iconv.Encoding).match(ODDITY) ?? [];
    return new Set(found.filter((char) => char > '\x7f')).size + Number(found.includes('\ufffd'));
  };
  // One kind may be meant, as in `m³h`, but a byte without a meaning counts double.
  if (oddities(likeliest) < 2) return likeliest;
  return FALLBACKS[isLatin ? 'latin' : 'other'].find((name) => oddities(name) === 0) ?? likeliest;
}

/** chardet guesses wildly from a few accents, so it takes real evidence not to be Western. */
function likeliestLatin(prose: Buffer, accents: number): string {
  const guesses = guessesFor(prose, { isLatin: true });
  const [best] = guesses;
  const western = guesses.find(({ name }) => /(-1|1252)$/.test(name))?.confidence ?? 0;
  if (!best || accents < 8 || best.confidence < western * 1.3 + 5) return WESTERN;
  return best.name === 'ISO-8859-1' ? WESTERN : best.name.toLowerCase();
}

function guessesFor(
  bytes: Buffer,
  { isLatin }: { isLatin: boolean },
): { name: string; confidence: number }[] {
  return chardet.analyse(bytes).filter(({ name }) => {
    const latin = /^(ISO-8859-[129]|windows-125[0247])$/.test(name);
    return latin === isLatin && iconv.encodingExists(name) && !/^(UTF|ASCII)/.test(name);
  });
}
