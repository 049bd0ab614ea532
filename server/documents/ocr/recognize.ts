import type { Sharp } from 'sharp';
import { languageNote } from '#protocol/ocr-notes';
import { fitted } from '../image';
import { layOut } from '../layout/layout';
import { boxAround, heightOf, median, meet, widthOf, type Word } from '../layout/rows';
import { Tables } from '../layout/tables';
import { DOUBT, DOUBT_NOTE } from '../scanned-pages';
import { greyOf, LETTER, sharpOf, type Grey } from './ink';
import { confidenceOf, lengthOf, Page, regularityOf, sampleOf, type ReadWord } from './page';
import { cutOut, type Phrase } from './phrases';
import { Tesseract } from './tesseract';

/** An A4 page at 250 dots an inch. */
export const OCR_SIDE = 2920;
/** Out of 100, as Tesseract rates a word. */
const SURE = 80;
/** Clean print gets 96 in its own language, and up to 92 with the accents of another. */
const OWN_LANGUAGE = 94;
const LIKELY = 70;
const DOUBTFUL = 30;
/** What the edge of the paper, a fold or a staple is read as. */
const STRAY = /^[|\\/{}[\]!_~‘’'`]+$/;
const ACCENT = /[À-țẠ-ỹ]/;
const ACCENTED_LANGUAGES = 'deu fra spa por ita pol ces tur swe dan'.split(' ');

let started: Promise<Tesseract> | undefined;

/** The words in a picture, laid out as a PDF's are. Empty for a picture of anything else. */
export async function recognize(image: Sharp, added: Record<string, string>): Promise<string> {
  const engine = await (started ??= Tesseract.start());
  const languages = ['eng', ...Object.keys((engine.added = added))];
  await engine.use(languages);
  const page = await uprightPage(engine, await greyOf(await fitted(image, OCR_SIDE)));
  const { readings } = page;
  await page.readAll(sampleOf(page.phrases, 12));
  if (isLegible(page)) await page.readAll(page.phrases);

  const accented = await languageOfAccents(engine, page);
  if (accented) {
    await engine.use(languages.with(0, accented));
    await readAgain(page);
    if (isLegible(page)) await page.readAll(page.phrases);
  }

  const below = (least: number): Phrase[] =>
    [...readings.keys()].filter((phrase) => confidenceOf(readings.get(phrase)!) < least);
  const script = await otherScriptOf(engine, page, below(LIKELY));
  if (script) for (const phrase of below(SURE)) readings.delete(phrase);
  const text = isLegible(page) ? markdownOf(page) : '';
  const isUnread = script ?? (!text && page.phrases.some((phrase) => regularityOf(phrase) > 12));
  const hasStrangeAccents =
    text &&
    hasManyAccents(page) &&
    median(accentedOf(page).map(({ confidence }) => confidence)) < OWN_LANGUAGE;
  const notes = [
    text.includes(DOUBT) && DOUBT_NOTE,
    isUnread ? languageNote(script) : hasStrangeAccents && languageNote('Latin'),
  ];
  return [text, ...notes].filter(Boolean).join('\n');
}

/** With the language of its accents. */
async function readAgain(page: Page): Promise<void> {
  // One "naïve" is no reason to read a whole page again.
  const isForeign = accentedOf(page).length > page.words.length / 50;
  const isSettled = (word: ReadWord): boolean => word.confidence >= SURE && !word.mayBeAccented;
  for (const [phrase, first] of page.readings) {
    if (!isForeign && first[0] && first.every(isSettled)) continue;
    const second = await page.read(phrase);
    // English has no doubt about "fur" for "für".
    const lead = second.some(({ text }) => ACCENT.test(text)) ? 15 : 0;
    if (confidenceOf(second) + lead > confidenceOf(first)) page.readings.set(phrase, second);
  }
}

/** Turns the picture until a few of its phrases can be read. A blur joins a needle printer's dots. */
async function uprightPage(engine: Tesseract, picture: Grey): Promise<Page> {
  let best: { page: Page; score: number } | undefined;
  const blur = 1 + Math.max(picture.width, picture.height) / 2000;
  const turned = (angle: number): Sharp => sharpOf(picture).rotate(angle);
  for (const image of [turned(0), turned(0).blur(blur), ...[180, 90, 270].map(turned)]) {
    const page = await Page.of(engine, await greyOf(image));
    await page.readAll(sampleOf(page.phrases, 5));
    if (likelyLettersOf(page) > lengthOf(page.words) * 0.4) return page;
    const score = likelyLettersOf(page) + (best ? 0 : lengthOf(page.words) / 10);
    if (!best || score > best.score) best = { page, score };
  }
  return best!.page;
}

/** Specks are read as words of a letter or two, and with confidence, so those do not count. */
function likelyLettersOf({ words }: Page): number {
  const isReal = ({ text }: ReadWord): boolean => /[\p{L}\p{N}.,]{3}|\p{Lo}/u.test(text);
  return lengthOf(words.filter((word) => word.confidence >= LIKELY && isReal(word)));
}

function isLegible(page: Page): boolean {
  return likelyLettersOf(page) >= Math.max(3, lengthOf(page.words) / 10);
}

const accentedOf = ({ words }: Page): ReadWord[] => words.filter((word) => word.mayBeAccented);
/** More than specks would explain. */
const hasManyAccents = (page: Page): boolean =>
  accentedOf(page).length > Math.max(2, page.words.length / 6) && confidenceOf(page.words) > LIKELY;

/** All languages at once are slow, so each gets a few of the words, until one is sure of them. */
async function languageOfAccents(engine: Tesseract, page: Page): Promise<string | undefined> {
  const words = accentedOf(page);
  const letters = page.phrases.flatMap((phrase) => phrase.letters);
  const sample = words
    .filter((_, at) => at % Math.ceil(words.length / 6) === 0)
    .map((word) => letters.filter((letter) => meet(letter, word)))
    .filter((own) => own.length > 1);
  const isChance = words.length < page.words.length / 25 && confidenceOf(page.words) < 88;
  if (sample.length === 0 || isChance) return undefined;
  let best: { code: string; confidence: number } | undefined;
  for (const code of [...Object.keys(engine.added), ...ACCENTED_LANGUAGES]) {
    // Specks can look like accents. A few real ones show in one of the first languages, if wrongly.
    const isVain = ACCENTED_LANGUAGES.indexOf(code) > 2 && !hasManyAccents(page);
    if (best ? best.confidence >= OWN_LANGUAGE : isVain) break;
    await engine.use([code]);
    const again: ReadWord[] = [];
    for (const own of sample)
      again.push(...(await page.read({ ...boxAround(own), letters: own }, 0.4)));
    const hasAccents = again.some((word) => ACCENT.test(word.text) && word.confidence >= LIKELY);
    const confidence = confidenceOf(again);
    if (hasAccents && confidence > (best?.confidence ?? 0)) best = { code, confidence };
  }
  return best && best.confidence >= LIKELY ? best.code : undefined;
}

async function otherScriptOf(
  engine: Tesseract,
  page: Page,
  unread: Phrase[],
): Promise<string | undefined> {
  const long = unread.filter((phrase) => widthOf(phrase) > 8 * LETTER);
  const cuts = sampleOf(long, 6).map((phrase) => cutOut(page, phrase));
  if (long.length <= page.readings.size / 10) return undefined;
  const width = Math.max(...cuts.map((cut) => cut.width));
  const lines = await Promise.all(
    cuts.map((cut) =>
      greyOf(sharpOf(cut).extend({ right: width - cut.width, background: 'white' })),
    ),
  );
  const pixels = Buffer.concat(lines.map((line) => line.pixels));
  const script = await engine.scriptOf({ pixels, width, height: pixels.length / width });
  return script && /Latin|Fraktur|Common|NULL/.test(script) ? undefined : script;
}

function markdownOf({ phrases, readings, rules }: Page): string {
  const read = phrases.flatMap((phrase) => {
    const words = readings.get(phrase) ?? [];
    if (words.every(({ text }) => STRAY.test(text))) return [];
    const isSlight =
      phrase.letters.length < 3 || !words.some(({ text }) => /[\p{L}\p{N}]/u.test(text));
    return isSlight && confidenceOf(words) < DOUBTFUL ? [] : words;
  });
  const usual = median(read.map(heightOf));
  const words = read.map(({ text, confidence, ...box }, order): Word => {
    // A line of capitals is no heading, though its letters are higher than most.
    const size = heightOf(box) > 1.6 * usual ? heightOf(box) : usual;
    const [top, bottom] = [box.bottom - 1.4 * size, box.bottom + 0.3 * size];
    return { ...box, top, bottom, order, text: confidence < DOUBTFUL ? text + DOUBT : text };
  });
  return new Tables().finish(layOut(words, rules));
}
