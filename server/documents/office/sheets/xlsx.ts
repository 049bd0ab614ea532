import { escapeCell, remarkOf, WHOLE_WORKBOOK } from '#protocol/sheet-rows';
import { Archive, type Relations } from '../archive';
import { fillResults } from '../calc/calculate';
import { drawingBlocks } from '../drawing';
import { asideOf, oneLine, plainLine, scriptOf, TICKED, UNTICKED, type Block } from '../markdown';
import { leftOut, type Pictures } from '../pictures';
import { damaged } from '../refusals';
import {
  childOf,
  elementsOf,
  find,
  findAll,
  indexBy,
  isTrue,
  parseHtml,
  switchOf,
  textOf,
  valueOf,
  type Element,
} from '../xml';
import { formatsOf, fromIso, numberWriter, uncalculated, type NumberWriter } from './cell-text';
import { featuresOf, namesOf } from './features';
import { colourOf, meaningful } from './fills';
import { remarkOnStyle, Runs, ValuesAsText } from './runs';
import { SheetFormulas } from './sheet-formulas';
import { columnOf, cornersOf, decoded, MOST_COLUMNS, Sheet, type Position } from './sheet';

interface Workbook {
  archive: Archive;
  pictures: Pictures;
  /** Shared strings, already escaped. */
  strings: string[];
  styles: { write: NumberWriter; isStruck?: boolean; isBold?: boolean; fill?: string }[];
  /** The colours that conditional formats may give. */
  ruleFills: (string | undefined)[];
  /** The authors of threaded comments, by id. */
  people: Map<string | undefined, Element>;
  /** Libraries that cannot calculate store 0 for each formula, and ask Excel to do it on opening. */
  awaitsCalculation: boolean;
}

const GENERAL = numberWriter('General', false);
const STRUCK = remarkOf({ kind: 'Style', text: 'struck out' });
const TEXT_TYPES = new Set<unknown>(['s', 'str', 'inlineStr']);
const HEADER_CODE = /&("[^"]*"|K[\da-f+-]{6}|\d+|.)/gi;
const HEADER_FIELDS: Record<string, string> = {
  '&': '&',
  L: ' ',
  C: ' ',
  R: ' ',
  P: '(page)',
  N: '(pages)',
  D: '(date)',
  T: '(time)',
  A: '(sheet)',
  F: '(file)',
};

export async function readXlsx(
  stored: Archive,
  part: string,
  pictures: Pictures,
): Promise<Block[]> {
  const { bytes, notes } = await fillResults(stored.bytes);
  const archive = bytes ? await Archive.open(bytes) : stored;
  const root = archive.xml(part);
  const relations = archive.relationsOf(part);
  const partOf = (type: string): string =>
    relations.targetOf(type) ?? archive.resolve(part, `${type}.xml`);
  const strings: string[] = [];
  archive.optionalXml(partOf('sharedStrings'), {
    si: (item) => strings.push(escapeCell(stringOf(item))),
  });
  const is1904 = isTrue(childOf(root, 'workbookPr')?.attributes.date1904);
  const [styles, theme] = [partOf('styles'), relations.targetOf('theme')].map((each) =>
    archive.optionalXml(each),
  );
  const workbook: Workbook = {
    archive,
    pictures,
    strings,
    styles: stylesOf(styles, theme, is1904),
    ruleFills: elementsOf(childOf(styles, 'dxfs')).map((each) =>
      colourOf(childOf(each, 'fill'), theme),
    ),
    people: indexBy(elementsOf(archive.optionalXml(relations.targetOf('person'))), 'id'),
    awaitsCalculation: isTrue(childOf(root, 'calcPr')?.attributes.fullCalcOnLoad),
  };
  const sheets = elementsOf(childOf(root, 'sheets')).flatMap(({ attributes }, index) => {
    const { name = `Sheet${index + 1}`, state = 'visible', id } = attributes;
    const sheet = new Sheet();
    const sheetPart = relations.get(id)?.target ?? `xl/worksheets/sheet${index + 1}.xml`;
    // A sheet of old macros is listed with an empty id, and has no part.
    if (id !== '') readSheet(workbook, sheetPart, sheet);
    return sheet.toBlocks(decoded(name), state !== 'visible');
  });
  const general = [...namesOf(root), ...notes.map((note) => `[${plainLine(note)}]`)];
  return general.length > 0 ? [...sheets, WHOLE_WORKBOOK, ...general] : sheets;
}

function stylesOf(
  root: Element | undefined,
  theme: Element | undefined,
  is1904: boolean,
): Workbook['styles'] {
  const patterns = formatsOf(root);
  const fills = elementsOf(childOf(root, 'fills')).map((fill) => colourOf(fill, theme));
  const fonts = elementsOf(childOf(root, 'fonts'));
  return elementsOf(childOf(root, 'cellXfs')).map(({ attributes: { fontId, fillId } }, index) => {
    return {
      write: numberWriter(patterns[index]!, is1904),
      isStruck: switchOf(fonts[Number(fontId)], 'strike'),
      isBold: switchOf(fonts[Number(fontId)], 'b'),
      fill: fills[Number(fillId)],
    };
  });
}

/** Leaves out `rPh`, the reading aid that Japanese Excel keeps beside the text. */
function stringOf(item: Element | undefined): string {
  let result = '';
  for (const node of item?.children ?? []) {
    if (typeof node === 'string') continue;
    if (node.name === 't') result += textOf(node);
    if (node.name !== 'r') continue;
    const [font, text] = [childOf(node, 'rPr'), textOf(childOf(node, 't'))];
    const shift = valueOf(font, 'vertAlign')?.slice(0, 3);
    const shifted = shift === 'sup' || shift === 'sub' ? scriptOf(text, shift) : text;
    result += switchOf(font, 'strike') ? `~~${shifted}~~` : shifted;
  }
  return decoded(result);
}

function readSheet(workbook: Workbook, part: string, sheet: Sheet): void {
  const { archive, pictures } = workbook;
  const formulas = new SheetFormulas();
  const [fills, texts] = [new Runs<string>(), new ValuesAsText()];
  const onPlainCells = new Set<string | undefined>();
  let row = -1;
  const root = archive.xml(part, {
    row(element) {
      const { r, hidden, ht } = element.attributes;
      // The anchor of a form control also has an element of this name.
      if (!r && typeof element.children[0] === 'string' && !childOf(element, 'c')) return;
      row = r ? Number(r) - 1 : row + 1;
      if (isTrue(hidden) || ht === '0') sheet.hiddenRows.add(row);
      let column = -1;
      for (const cell of element.children) {
        if (typeof cell === 'string' || cell.name !== 'c') continue;
        column = cell.attributes.r ? columnOf(cell.attributes.r) : column + 1;
        const at = { row, column };
        const text = cellOf(workbook, cell, formulas, at);
        const { fill, isBold } = workbook.styles[Number(cell.attributes.s ?? 0)] ?? {};
        sheet.append(row, column, text);
        if (fill) fills.add(at, fill);
        if (TEXT_TYPES.has(cell.attributes.t) && !childOf(cell, 'f')) texts.add(at, text);
        if (!isBold && (text || fill)) onPlainCells.add(fill);
      }
    },
  });
  formulas.remarkOn(sheet);
  for (const run of meaningful(fills.list(), onPlainCells)) {
    remarkOnStyle(sheet, run, `${run.kind} fill`);
  }
  texts.remarkOn(sheet);
  for (const { attributes } of findAll(childOf(root, 'cols'), 'col')) {
    if (!isTrue(attributes.hidden) && attributes.width !== '0') continue;
    const end = Math.min(Number(attributes.max), MOST_COLUMNS);
    for (let at = Math.max(Number(attributes.min), 1); at <= end; at++)
      sheet.hiddenColumns.add(at - 1);
  }
  for (const { attributes } of elementsOf(childOf(root, 'mergeCells'))) {
    sheet.merge(...cornersOf(attributes.ref));
  }
  const relations = archive.relationsOf(part);
  for (const { attributes } of elementsOf(childOf(root, 'hyperlinks'))) {
    const address = [relations.get(attributes.id)?.target ?? '', attributes.location ?? []];
    sheet.remark(cornersOf(attributes.ref)[0], 'Link', address.flat().join('#'));
  }
  readNotes(workbook, relations, sheet);
  const drawing = relations.targetOf('drawing');
  if (drawing && archive.has(drawing)) {
    const source = { archive, pictures, relations: archive.relationsOf(drawing) };
    sheet.extras.push(...drawingBlocks(archive.xml(drawing), source));
  }
  if (relations.targetOf('oleObject') ?? relations.targetOf('package')) {
    sheet.extras.push(leftOut('Embedded object'));
  }
  sheet.extras.push(
    ...featuresOf(root, archive, relations, workbook.ruleFills),
    ...tickBoxesOf(archive, relations),
    ...headersOf(childOf(root, 'headerFooter')),
  );
}

function cellOf(workbook: Workbook, cell: Element, formulas: SheetFormulas, at: Position): string {
  if (cell.children.length === 0) return '';
  const { t: type, s = '0', r: address, vm: richValue } = cell.attributes;
  const [stored, formula] = [childOf(cell, 'v'), childOf(cell, 'f')];
  const value = textOf(stored);
  const style = workbook.styles[Number(s)];
  let remarks = style?.isStruck ? STRUCK : '';
  if (formula) {
    const source = textOf(formula);
    const isEmpty = !value && !(type === 'str' && stored) && type !== 'inlineStr';
    if (isEmpty || (value === '0' && workbook.awaitsCalculation)) {
      return uncalculated(formulas.textAt(at, formula));
    }
    formulas.add(at, formula);
    const [, link] = /^HYPERLINK\("([^"]+)"[,)]/i.exec(source) ?? [];
    if (link) remarks += remarkOf({ kind: 'Link', text: link });
  }
  if (type === 'inlineStr') return escapeCell(stringOf(childOf(cell, 'is')) || value) + remarks;
  if (!value) return '';
  switch (type) {
    case 's': {
      const text = workbook.strings[Number(value)];
      if (text === undefined) throw damaged(`the text of cell ${address} is missing`);
      return text + remarks;
    }
    case 'b':
      return isTrue(value) ? 'TRUE' : 'FALSE';
    case 'd':
      return escapeCell(fromIso(value)) + remarks;
    case 'e':
      return richValue ? leftOut('Picture or linked data') : escapeCell(value);
    default: {
      const number = type === 'str' ? NaN : Number(value);
      // Other programs store ids with more digits than a spreadsheet's numbers hold.
      const isText = Number.isNaN(number) || (value.length > 15 && /^\d+$/.test(value));
      return (isText ? escapeCell(decoded(value)) : (style?.write ?? GENERAL)(number)) + remarks;
    }
  }
}

function readNotes({ archive, people }: Workbook, relations: Relations, sheet: Sheet): void {
  const threads = elementsOf(
    archive.optionalXml(relations.targetOf('threadedComment')),
    'threadedComment',
  );
  for (const comment of threads) {
    const { ref, personId } = comment.attributes;
    const author = people.get(personId)?.attributes.displayName;
    sheet.note(cornersOf(ref)[0], author, textOf(childOf(comment, 'text')));
  }
  // Each thread also has a plain note, with an apology, for older versions of Excel.
  const threaded = indexBy(threads, 'ref');
  const root = archive.optionalXml(relations.targetOf('comments'));
  const authors = elementsOf(childOf(root, 'authors')).map(textOf);
  for (const comment of elementsOf(childOf(root, 'commentList'))) {
    const { ref, authorId } = comment.attributes;
    if (threaded.has(ref)) continue;
    sheet.note(cornersOf(ref)[0], authors[Number(authorId)], stringOf(childOf(comment, 'text')));
  }
}

function tickBoxesOf(archive: Archive, relations: Relations): Block[] {
  const part = relations.targetOf('vmlDrawing');
  // Excel's VML is not always well-formed XML, and HTML's rules forgive that.
  const shapes =
    part && archive.has(part) ? findAll(parseHtml(archive.read(part).toString()), 'shape') : [];
  return shapes.flatMap((shape) => {
    const control = childOf(shape, 'clientdata');
    if (!/^(Checkbox|Radio)$/.test(control?.attributes.objecttype ?? '')) return [];
    const box = textOf(childOf(control, 'checked')).trim() === '1' ? TICKED : UNTICKED;
    const row = Number(textOf(childOf(control, 'anchor')).split(',')[2] ?? 0) + 1;
    return asideOf(
      `Tick box at row ${row}`,
      plainLine(`${box} ${oneLine(textOf(find(shape, 'textbox')))}`),
    );
  });
}

function headersOf(root: Element | undefined): Block[] {
  const marks = elementsOf(root).map((element) => {
    const text = textOf(element).replace(
      HEADER_CODE,
      (_, code: string) => HEADER_FIELDS[code] ?? '',
    );
    return asideOf(element.name.endsWith('Header') ? 'Header' : 'Footer', plainLine(text));
  });
  return [...new Set(marks)];
}
