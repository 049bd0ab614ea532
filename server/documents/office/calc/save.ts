// From a calculated workbook to the parts that must change: sheets, charts, and their bookkeeping.
import { posix } from 'node:path';
import { relationsPartOf } from '../archive';
import { rewrite } from '../rewrite';
import { find } from '../xml';
import type { Book, Parts } from './book';
import type { Cell, Worksheet } from './cells';
import { areaNamed, withCopies, type IsChanged } from './charts';
import { asStored, type Formula } from './formula';
import { elementPattern, prefixOf, withAttributes, withCells } from './sheet-xml';
import { isSame, Unknown } from './values';

const TYPES = '[Content_Types].xml';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const SPILL_METADATA =
  `<metadata xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray">` +
  '<metadataTypes count="1"><metadataType name="XLDAPR" minSupportedVersion="120000" copy="1" pasteAll="1" pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" assign="1" coerce="1" cellMeta="1"/></metadataTypes>' +
  '<futureMetadata name="XLDAPR" count="1"><bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}"><xda:dynamicArrayProperties fDynamic="1" fCollapsed="0"/></ext></extLst></bk></futureMetadata>' +
  '<cellMetadata count="1"><bk><rc t="1" v="0"/></bk></cellMetadata></metadata>';

/** The new file, if it differs. `parts` may hold changes already. */
export function saved(
  book: Book,
  parts: Parts,
  changesFor: (chart: string) => IsChanged,
  fillsGaps = true,
): Buffer | undefined {
  const bySheet = new Map([...book.sheets.values()].map((sheet) => [sheet, cellsToWrite(sheet)]));
  const all = ([] as Cell[]).concat(...bySheet.values());
  const hasGaps = all.some(({ value }) => value instanceof Unknown);
  if (hasGaps && !book.awaitsCalculation) book.change(parts, book.part, withCalculationOnOpening);
  const spills = all.some(({ array, isEdited }) => isEdited && array?.spills);
  const spillMark = spills && canSpill(book, parts) ? 1 : undefined;
  // In a workbook that asks Excel to calculate it, a plain 0 is what libraries store for no result.
  const zero = hasGaps || book.awaitsCalculation ? '0.0' : '0';
  for (const [sheet, cells] of bySheet) {
    if (cells.length > 0)
      book.change(parts, sheet.part, () => withCells(sheet, cells, { spillMark, zero }));
  }
  for (const { fileName } of book.archive.entries) {
    if (!/charts\/chart[^/]*\.xml$/.test(fileName)) continue;
    book.change(parts, fileName, (xml) => withCopies(xml, book, changesFor(fileName), fillsGaps));
  }
  const chain = book.partOf('calcChain');
  const losesFormula = all.some((cell) => cell.isChained && cell.isEdited && !cell.formula);
  // Excel calls a file damaged if the chain names a cell with no formula, and makes a new one if it is missing.
  if (losesFormula && book.archive.has(chain)) {
    parts.set(chain, null);
    for (const list of [TYPES, relationsPartOf(book.part)]) {
      book.change(parts, list, (xml) => xml.replace(/<[^<>]*calcChain[^<>]*\/>/, ''));
    }
  }
  return parts.size > 0 ? rewrite(book.archive, parts) : undefined;
}

function cellsToWrite(sheet: Worksheet): Cell[] {
  const cells = sheet.cells();
  const isRespelled = new Map<Formula, boolean>();
  for (const cell of cells) {
    const { formula } = cell;
    if (!formula || cell.stored !== undefined) continue;
    if (!isRespelled.has(formula)) {
      const text = asStored(formula);
      isRespelled.set(formula, text !== formula.text);
      formula.text = text;
    }
    cell.isEdited ||= isRespelled.get(formula);
  }
  // The first cell of a shared formula holds it for the rest, so they each get their own.
  const sharing = cells.filter((cell) => cell.sharedId);
  const firsts = new Map(sharing.toReversed().map((cell) => [cell.sharedId, cell]));
  for (const cell of sharing) cell.isEdited ||= firsts.get(cell.sharedId)!.isEdited;
  return cells.filter(({ isEdited, value, stored }) => isEdited || !isSame(value, stored));
}

function withCalculationOnOpening(xml: string): string {
  const tag = (old = ''): string =>
    `<${prefixOf(xml)}calcPr${withAttributes(old, { fullCalcOnLoad: 1 })}/>`;
  const own = elementPattern('calcPr');
  if (own.test(xml)) return xml.replace(own, (_, old?: string) => tag(old));
  const last =
    /^[^]*(<\/(\w+:)?(sheets|functionGroups|externalReferences|definedNames)>|<(\w+:)?definedNames\s*\/>)/;
  return xml.replace(last, (before) => before + tag());
}

/** Excel knows a formula that spills by a record in this part. Without one, its size is fixed. */
function canSpill(book: Book, parts: Parts): boolean {
  const own = book.archive.relationsOf(book.part).targetOf('sheetMetadata');
  if (own) return /cellMetadata/.test(book.textOf(own));
  const part = posix.join(posix.dirname(book.part), 'metadata.xml');
  const append = (element: string) => (xml: string) =>
    xml.replace(/<\/[\w:]+>\s*$/, (end) => `<${prefixOf(xml)}${element}/>${end}`);
  const contentType =
    'application/vnd.openxmlformats-officedocument.spreadsheetml.sheetMetadata+xml';
  const type = `${SCHEMAS}/officeDocument/2006/relationships/sheetMetadata`;
  book.change(parts, part, () => SPILL_METADATA);
  book.change(parts, TYPES, append(`Override PartName="/${part}" ContentType="${contentType}"`));
  book.change(
    parts,
    relationsPartOf(book.part),
    append(`Relationship Id="rIdSpills" Type="${type}" Target="metadata.xml"`),
  );
  return true;
}

/** A pivot table shows its own copy of its source, which only Excel can bring up to date. */
export function pivotNotes(book: Book, isChanged: IsChanged): string[] {
  const { archive } = book;
  return [...book.sheets.values()].flatMap((sheet) =>
    [...archive.relationsOf(sheet.part).values()].flatMap(({ type, target }) => {
      if (type !== 'pivotTable') return [];
      const cache = archive.optionalXml(
        archive.relationsOf(target).targetOf('pivotCacheDefinition'),
      );
      const { name, ref, sheet: on = '' } = find(cache, 'worksheetSource')?.attributes ?? {};
      const source = areaNamed(name ?? `'${on.replaceAll("'", "''")}'!${ref}`, book)[0];
      if (!source?.sheet.cells().some((cell) => source.holds(cell) && isChanged(cell))) return [];
      return `The pivot table on "${sheet.name}" shows the earlier figures until it is refreshed in Excel`;
    }),
  );
}
