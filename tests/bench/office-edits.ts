// npx tsx tests/bench/office-edits.ts FOLDER
// Edits one word or one cell in each Office file below FOLDER, and checks that nothing else changed.
// The check unzips with another library, and compares the XML with no code of the editors.
import { readdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { HoldallError } from '#protocol/errors';
import { inventoryOf } from '../../server/documents/compare/inventory';
import { lossesBetween } from '../../server/documents/compare/losses';
import { readOffice } from '../../server/documents/office/read-office';
import { rework } from '../../server/documents/office/rework';

type Parts = Record<string, string>;
/** What else changed, if anything. */
type Trial = () => Promise<string | undefined>;

const NEW_WORD = 'Zebra';
const NEW_NUMBER = 424242;
const WORD = /(?<![\p{L}\p{N}])\p{L}{4,}(?![\p{L}\p{N}])/gu;
const TEXT_PART =
  /^(word\/(document|header|footer|footnotes|endnotes)|ppt\/(slides|notesSlides)\/)[^/]*\.xml$/;

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npx tsx tests/bench/office-edits.ts FOLDER');
  process.exit(2);
}
const table: Record<string, Record<string, number>> = {};
for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()) {
  const kind = { doc: 'Word', ppt: 'Decks', xls: 'Workbooks' }[
    /\.(\w{3})[xm]$/.exec(name)?.[1] ?? ''
  ];
  if (!kind) continue;
  const [outcome, detail] = await outcomeOf(readFileSync(join(folder, name)), extname(name));
  if (detail) console.log(`${name}: ${outcome}: ${detail}`);
  const counts = (table[kind] ??= {});
  counts[outcome] = (counts[outcome] ?? 0) + 1;
  if (outcome === 'more changed') process.exitCode = 1;
}
console.table(table);

async function outcomeOf(bytes: Buffer, extension: string): Promise<[string, string?]> {
  const markdown = await readOffice(bytes, `file${extension}`).then(
    ({ markdown }) => markdown,
    () => undefined,
  );
  const parts =
    markdown &&
    (await Promise.resolve(bytes)
      .then(partsOf)
      .catch(() => undefined));
  const before = await inventoryOf(bytes, extension).catch(() => undefined);
  if (!markdown || !parts || before?.faults.length !== 0) return ['damaged or locked'];
  const edited = async (task: Parameters<typeof rework>[1]) => {
    const after = (await rework(bytes, task)).bytes!;
    const { fault } = lossesBetween(before, await inventoryOf(after, extension));
    if (fault) throw new Error(fault);
    return partsOf(after);
  };
  const trial = extension.startsWith('.xls')
    ? cellTrial(parts, edited)
    : wordTrial(parts, markdown, edited);
  if (!trial) return ['nothing to edit'];
  try {
    const difference = await trial();
    return difference ? ['more changed', difference] : ['nothing else changed'];
  } catch (error) {
    return [error instanceof HoldallError ? 'refused' : 'more changed', String(error)];
  }
}

type Editing = (task: Parameters<typeof rework>[1]) => Promise<Parts>;

/** As Latin-1, so that equal strings are equal bytes. */
function partsOf(bytes: Buffer): Parts {
  return Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, part]) => [name, strFromU8(part, true)]),
  );
}

function firstDifference(
  before: Parts,
  after: Parts,
  isSame: (old: string, now: string, name: string) => boolean,
) {
  if (Object.keys(before).join() !== Object.keys(after).join()) return 'the list of parts';
  return Object.keys(before).find(
    (name) => before[name] !== after[name] && !isSame(before[name]!, after[name]!, name),
  );
}

/** The middle one of the words that ReadFile shows once. In a Word file, also as a tracked change. */
function wordTrial(parts: Parts, markdown: string, edited: Editing): Trial | undefined {
  const texts = Object.entries(parts).flatMap(([name, xml]) =>
    TEXT_PART.test(name) ? utf8(xml) : [],
  );
  const paragraphs = texts.join('').split(/<\/[wa]:p>|<[wa]:(?:br|tab)\b/);
  const text = paragraphs
    .map((xml) => xml.match(/(?<=<[wa]:t(?: [^>]*)?>)[^<]+/g)?.join(''))
    .join(' ');
  const words = [...new Set(text.match(WORD))].filter((word) => markdown.split(word).length === 2);
  const oldText = words[words.length >> 1];
  if (!oldText) return undefined;
  const edit = { kind: 'edit-text', oldText, newText: NEW_WORD } as const;
  return async () => {
    const plain = await edited(edit);
    if (!Object.values(plain).some((xml) => xml.includes(NEW_WORD)))
      return 'the word was not changed';
    const difference = firstDifference(parts, plain, (old, now) => isSameBut(old, now, oldText));
    if (difference ?? !parts['word/document.xml']) return difference;
    const rejected = (xml: string) =>
      xml
        .replace(/<w:ins [^>]*"Holdall"[^>]*>.*?<\/w:ins>/gs, '')
        .replace(/<w:del [^>]*"Holdall"[^>]*>(.*?)<\/w:del>/gs, (_, runs: string) =>
          runs.replaceAll('w:delText', 'w:t'),
        );
    const tracked = await edited({ ...edit, track: true });
    return firstDifference(
      parts,
      tracked,
      (old, now) => atomsOf(old).join() === atomsOf(rejected(now)).join(),
    );
  };
}

function utf8(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString();
}

/**
 * Each tag and each character, with the format and the tracked insertion that it is in. Only where
 * runs begin and end is left out, indentation, and the marks that would make Word put a control's old text back.
 */
function atomsOf(xml: string): string[] {
  const tokens = utf8(xml)
    .replace(/>\r?\n\s*</g, '><')
    .replace(/^\ufeff|<w:(showingPlcHdr|dataBinding)\b[^>]*>/g, '')
    .match(
      /<([wa]:rPr)\b(?:[^>]*\/>|.*?<\/\1>(?:<\/w:rPrChange><\/w:rPr>)?)|<[^>]*>|&[^;]+;|[^]/gsu,
    )!;
  let [format, insertion, isInRun] = ['', '', false];
  return tokens.flatMap((token) => {
    const withoutId = () => token.replace(/ w:id="\d+"/, '');
    if (/^<\/?[wa]:r[ >]/.test(token)) [format, isInRun] = ['', token[1] !== '/'];
    else if (/^<\/?w:ins\b[^/]*>$/.test(token)) insertion = token[1] === '/' ? '' : withoutId();
    else if (isInRun && /^<[wa]:rPr/.test(token)) format = withoutId();
    else if (!/^<\/?[wa]:t[ >]/.test(token))
      return `${{ '&quot;': '"', '&apos;': "'" }[token] ?? token}\0${format}\0${insertion}`;
    return [];
  });
}

/** The new word must have the format with which the old one began. */
function isSameBut(old: string, now: string, word: string): boolean {
  const [before, after] = [atomsOf(old), atomsOf(now)];
  const spells = (atoms: string[], at: number, text: string) =>
    [...text].every((letter, n) => atoms[at + n]?.startsWith(`${letter}\0`));
  const formatOf = (atom: string) =>
    atom.split('\0')[1]!.replace(/<w:rStyle w:val="Placeholder[^>]*>/, '');
  let at = 0;
  for (let next = 0; next < after.length;) {
    if (!spells(after, next, NEW_WORD)) {
      if (before[at++] !== after[next++]) return false;
      continue;
    }
    if (formatOf(before[at]!) !== formatOf(after[next]!)) return false;
    next += NEW_WORD.length;
    // Tags within the old word, such as a spelling mark, stay, and follow the new one.
    for (const letter of word) {
      while (before[at]?.startsWith('<')) if (before[at++] !== after[next++]) return false;
      if (!spells(before, at++, letter)) return false;
    }
  }
  return at === before.length;
}

/** The middle one of the plain numbers on the first sheet. Results may follow it, and charts' copies. */
function cellTrial(parts: Parts, edited: Editing): Trial | undefined {
  const [, name, id] =
    /<sheet [^>]*?name="([^"&]+)"[^>]*?r:id="([^"]+)"/.exec(parts['xl/workbook.xml'] ?? '') ?? [];
  const relation = parts['xl/_rels/workbook.xml.rels']
    ?.split('<')
    .find((tag) => tag.includes(`Id="${id}"`));
  const part = `xl/${/Target="(?:\/xl\/)?([^"]+)"/.exec(relation ?? '')?.[1]}`;
  const numbers = [
    ...(parts[part] ?? '').matchAll(/<c r="(\w+)"( s="\d+")?(?: t="n")?><v>[^<]+<\/v><\/c>/g),
  ];
  const [original, cell, style = ''] = numbers[numbers.length >> 1] ?? [];
  if (!name || !original) return undefined;
  const withoutResults = (xml: string) =>
    xml
      .replace(
        /<c ([^>]*)>(<f\b(?:[^>]*\/>|[^<]*<\/f>))(?:<v\b[^<]*(?:<\/v>)?)?<\/c>/g,
        (_, attributes: string, formula: string) =>
          `<c ${attributes.replace(/ t="\w+"/, '')}>${formula}</c>`,
      )
      .replace(/<c:(num|str)Cache>.*?<\/c:\1Cache>/gs, '');
  return async () => {
    const address = `'${utf8(name).replaceAll("'", "''")}'!${cell}`;
    const after = await edited({
      kind: 'edit-cells',
      cells: [{ cell: address, value: NEW_NUMBER }],
    });
    const expected = {
      ...parts,
      [part]: parts[part]!.replace(original, `<c r="${cell}"${style}><v>${NEW_NUMBER}</v></c>`),
    };
    return firstDifference(
      expected,
      after,
      (old, now) => withoutResults(old) === withoutResults(now),
    );
  };
}
