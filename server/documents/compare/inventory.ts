// Counts what an Office file holds, and finds what would keep its program from opening it.
import { posix } from 'node:path';
import { SaxesParser, type SaxesTagNS } from 'saxes';
import { hasCode, messageOf } from '#protocol/errors';
import { Archive, type Relations } from '../office/archive';
import { elementsOf, encodingOf } from '../office/xml';
import { looksOf } from './looks';
import type { Inventory } from './losses';

/** Given the names of the elements around, and the tag, says what it is one of. */
type Rule = string | ((around: string[], tag: SaxesTagNS) => string | false);

const SHAPE = 'shape or text box';
const on =
  (parent: string, thing: string): Rule =>
  (around) =>
    around.at(-1) === parent && thing;
const valueIn = ({ attributes }: SaxesTagNS, name: string): string =>
  Object.values(attributes).find(({ local }) => local === name)?.value ?? '';

/** By an element's name. Things are counted, as programs name and number them anew on each save. */
const ELEMENTS = new Map<string, Rule>(
  Object.entries({
    sp: (around) => around[0] !== 'notes' && SHAPE,
    cxnSp: SHAPE,
    wsp: SHAPE,
    pic: 'picture',
    chart: on('graphicData', 'chart'),
    relIds: 'SmartArt diagram',
    tbl: 'table',
    oMath: 'equation',
    control: 'form control',
    hyperlink: 'link',
    hlinkClick: 'link',
    comment: 'comment',
    cm: 'comment',
    threadedComment: 'comment in a thread',
    // Workbooks
    sheet: (around, tag) => around.at(-1) === 'sheets' && valueIn(tag, 'id') !== '' && 'sheet',
    f: on('c', 'formula'),
    sparkline: 'sparkline',
    dataValidation: 'validation rule',
    // One without a priority only adds settings to another.
    cfRule: (_, tag) => valueIn(tag, 'priority') !== '' && 'conditional format',
    definedName: (_, tag) => !valueIn(tag, 'name').startsWith('_xl') && 'named range',
    tablePart: 'table',
    slicer: on('slicers', 'slicer'),
    timeline: on('timelines', 'timeline'),
    connection: 'data connection',
    rv: 'picture or linked value in a cell',
    // Word files
    ins: 'tracked change',
    del: 'tracked change',
    moveTo: 'tracked change',
    footnoteReference: 'footnote',
    endnoteReference: 'endnote',
    sdt: 'content control',
    fldSimple: 'field',
    fldChar: (_, tag) => valueIn(tag, 'fldCharType') === 'begin' && 'field',
    // Decks
    sldId: (around) => around.length === 2 && 'slide',
    cTn: (_, tag) => valueIn(tag, 'presetClass') !== '' && 'animation',
    transition: 'transition',
    videoFile: 'video',
    audioFile: 'sound',
  }),
);

/** By the type of the relation that leads to a part. */
const PARTS = new Map(
  Object.entries({
    pivotTable: 'pivot table',
    vbaProject: 'macro project',
    externalLink: 'link to another workbook',
    oleObject: 'embedded file',
    header: 'header',
    footer: 'footer',
    notesSlide: 'page of speaker notes',
    origin: 'digital signature',
  }),
);
/** What these hold is not the file's own content, or is large and holds nothing that is counted. */
const NOT_COUNTED =
  /^(slideMaster|slideLayout|notesMaster|handoutMaster|glossaryDocument|diagram\w+|customXml|styles\w*|numbering|theme\w*|revision\w+|calcChain|pivotCache\w+|externalLink)$/;
/** A program opens a file without these. */
const OPTIONAL = /^(thumbnail|calcChain|printerSettings|image|vbaProject|[\w-]*[pP]roperties)$/;
/** Office itself writes the older drawings as HTML would be. */
const XML_PART = /\.xml$/i;

/** `isForDiff` adds the looks, and leaves the faults among cells to the reading that a diff needs anyway. */
export async function inventoryOf(
  bytes: Buffer,
  extension: string,
  isForDiff = false,
): Promise<Inventory> {
  // With a password, it is no zip.
  if (bytes.includes('EncryptedPackage', 0, 'utf16le')) return { faults: [] };
  if (bytes.toString('latin1', 0, 2) !== 'PK') {
    return { faults: [bytes.length > 0 ? 'it is no Office file' : 'it is empty'] };
  }
  try {
    const archive = await Archive.open(bytes);
    return {
      ...survey(archive, extension, isForDiff),
      ...(isForDiff && { looks: looksOf(archive) }),
    };
  } catch (error) {
    if (hasCode(error, 'too-large')) throw error;
    return { faults: [messageOf(error).replace(/^.*?: (.*)\. .*$/, '$1')] };
  }
}

function survey(archive: Archive, extension: string, skipsCells: boolean): Inventory {
  const counts: Record<string, number> = {};
  const count = (thing: string): void => void (counts[thing] = (counts[thing] ?? 0) + 1);
  const names = archive.entries.map(({ fileName }) => fileName);
  const faults = names
    .filter((name, at) => names.indexOf(name) < at)
    .map((name) => `it holds ${name} twice`);
  const types = elementsOf(archive.xml('[Content_Types].xml')).map(({ attributes }) => attributes);
  const typeOf = (part: string): string | undefined =>
    (
      types.find(
        ({ PartName }) =>
          PartName && archive.resolve('', PartName).toLowerCase() === part.toLowerCase(),
      ) ??
      types.find(
        ({ Extension }) => `.${Extension}`.toLowerCase() === posix.extname(part).toLowerCase(),
      )
    )?.ContentType;

  const seen = new Set<string>();
  const follow = (relations: Relations, isCounted: boolean): void => {
    for (const { type, target: part, isExternal } of relations.values()) {
      if (isExternal || seen.has(part)) continue;
      seen.add(part);
      if (!archive.has(part)) {
        if (!OPTIONAL.test(type)) faults.push(`${part} is missing`);
        continue;
      }
      if (!typeOf(part)) faults.push(`${part} is not listed in [Content_Types].xml`);
      if (isCounted && PARTS.has(type)) count(PARTS.get(type)!);
      const [next, countsHere] = [archive.relationsOf(part), isCounted && !NOT_COUNTED.test(type)];
      if (XML_PART.test(part)) {
        const xml = archive.read(part);
        const rest = skipsCells && type === 'worksheet' ? withoutCells(xml, count) : xml;
        faults.push(...scan(rest, part, next, countsHere ? count : undefined));
      }
      follow(next, countsHere);
    }
  };
  const relations = archive.relationsOf('');
  follow(relations, true);
  const main = relations.targetOf('officeDocument');
  if (!main) faults.push('it names no main part');
  else if (archive.has(main) && !suits(typeOf(main) ?? '', extension)) {
    faults.push(`its content is of another type than ${extension} (${typeOf(main)})`);
  }
  return { counts, faults };
}

function withoutCells(xml: Buffer, count: (thing: string) => void): Buffer {
  const [start, end] = [xml.indexOf('<sheetData>'), xml.lastIndexOf('</sheetData>')];
  if (start < 0 || end < 0) return xml;
  for (let at = start; (at = xml.indexOf('<f', at + 1)) > 0 && at < end;) {
    if (/[\s/>]/.test(String.fromCharCode(xml[at + 2]!))) count('formula');
  }
  return Buffer.concat([xml.subarray(0, start + '<sheetData>'.length), xml.subarray(end)]);
}

/** Office refuses a template under a document's extension, and an .xlsm that was saved without macros. */
function suits(contentType: string, extension: string): boolean {
  const family = { d: /word/, x: /sheet|excel/, p: /presentation|powerpoint/ }[extension.charAt(1)];
  return (
    family?.test(contentType) === true &&
    /macroEnabled/i.test(contentType) === extension.endsWith('m') &&
    contentType.includes('template') === /^\.(dot|xlt|pot)/.test(extension)
  );
}

/** Gives the part's first fault, if any. Our readers forgive what Office does not, so this one is strict. */
function scan(
  bytes: Buffer,
  part: string,
  relations: Relations,
  count?: (thing: string) => void,
): string[] {
  const parser = new SaxesParser({ xmlns: true, fileName: part });
  const around: string[] = [];
  parser.on('opentag', (tag) => {
    const rule = ELEMENTS.get(tag.local);
    // A newer thing comes with a stand-in for older programs.
    const thing =
      rule && !around.includes('Fallback') && (typeof rule === 'string' ? rule : rule(around, tag));
    if (thing) count?.(thing);
    const id = tag.attributes['r:id']?.value;
    if (id && !relations.has(id)) parser.fail(`${id} is not among its relationships`);
    around.push(tag.local);
  });
  parser.on('closetag', () => around.pop());
  try {
    parser.write(new TextDecoder(encodingOf(bytes)).decode(bytes)).close();
    return [];
  } catch (error) {
    return [
      messageOf(error)
        .replace(/:\d+:\d+:/, ':')
        .replace(/\.$/, ''),
    ];
  }
}
