// DrawingML: the shapes, pictures, tables, charts and diagrams of Word, Excel and PowerPoint alike.
import type { Archive, Relations } from './archive';
import { chartBlocks } from './chart';
import { equationOf } from './equation';
import {
  asideOf,
  joinBlocks,
  Line,
  MERGED_LEFT,
  MERGED_UP,
  plainLine,
  tableOf,
  type Block,
  type Style,
} from './markdown';
import { advance, numeralOf } from './numerals';
import { leftOut, type Pictures } from './pictures';
import { inFont } from './symbols';
import { childOf, elementsOf, find, findAll, indexBy, isTrue, textOf, type Element } from './xml';

/** The part that a drawing is in. */
export interface Source {
  archive: Archive;
  relations: Relations;
  pictures: Pictures;
}

const NUMERALS: Record<string, string> = { alphaLc: 'a', alphaUc: 'A', romanLc: 'i', romanUc: 'I' };

/** Newer features come twice, the second time as older programs can show them. */
export function chosenOf(alternatives: Element): Element[] {
  const [first, ...others] = elementsOf(alternatives);
  return elementsOf(first?.children.length ? first : others.at(-1));
}

export function drawingBlocks(element: Element, source: Source, description?: string): Block[] {
  const { archive, relations, pictures } = source;
  const { attributes } = element;
  const within = (children: Element[], about = description): Block[] =>
    children.flatMap((child) => drawingBlocks(child, source, about));
  const partOf = (id?: string): Element | undefined =>
    archive.optionalXml(relations.get(id)?.target);
  switch (element.name) {
    case 'AlternateContent':
      return within(chosenOf(element));
    case 'pic':
    case 'sp':
    case 'graphicFrame': {
      const { descr, title, hidden } = find(element, 'cNvPr')?.attributes ?? {};
      const blocks = within(elementsOf(element), description || descr || title);
      return isTrue(hidden) ? [asideOf('Hidden', blocks)] : blocks;
    }
    case 'blip':
    case 'imagedata': {
      const part = relations.get(attributes.embed ?? attributes.link ?? attributes.id)?.target;
      return [pictures.markPart(archive, part, description ?? attributes.title)];
    }
    case 'txBody':
      return textBlocks(element, source);
    case 'tbl':
      return tableOf(
        elementsOf(element, 'tr').map((row) =>
          elementsOf(row, 'tc').map((cell) => cellOf(cell, source)),
        ),
      );
    case 'chart':
      return chartBlocks(partOf(attributes.id));
    case 'relIds':
      return [asideOf('Diagram', diagramItems(partOf(attributes.dm))) || leftOut('Diagram')];
    case 'textpath':
      return [asideOf('Watermark or WordArt', plainLine(attributes.string ?? ''))];
    case 'oleObj':
    case 'OLEObject':
      return [leftOut('Embedded object', attributes.progId ?? attributes.ProgID)];
    case 'videoFile':
    case 'audioFile':
      return [leftOut('Video or sound')];
    case 'contentPart':
      return [leftOut('Handwriting')];
    default:
      return within(elementsOf(element));
  }
}

function cellOf(cell: Element, source: Source): Block[] {
  if (isTrue(cell.attributes.vMerge)) return [MERGED_UP];
  if (isTrue(cell.attributes.hMerge)) return [MERGED_LEFT];
  return textBlocks(childOf(cell, 'txBody'), source);
}

/** The points come in any order. Connections of no other type lead from a parent to its children. */
function diagramItems(model: Element | undefined): Block[] {
  const points = indexBy(findAll(model, 'pt'), 'modelId');
  const links = findAll(model, 'cxn')
    .map(({ attributes }) => attributes)
    .filter(({ type = 'parOf' }) => type === 'parOf')
    .sort((a, b) => Number(a.srcOrd) - Number(b.srcOrd));
  const itemsFrom = (id: string | undefined, depth: number): Block[] => {
    const point = points.get(id);
    if (!points.delete(id)) return [];
    const text = joinBlocks(
      findAll(point, 'p').map((p) => plainLine(findAll(p, 't').map(textOf).join(''))),
    );
    const below = links
      .filter(({ srcId }) => srcId === id)
      .flatMap(({ destId }) => itemsFrom(destId, text ? depth + 1 : depth));
    return text ? [{ depth, label: '', text }, ...below] : below;
  };
  const roots = [...points.keys()].filter((id) => !links.some(({ destId }) => destId === id));
  return [...roots, ...points.keys()].flatMap((id) => itemsFrom(id, 0));
}

/** `isList` says that paragraphs have bullets unless they refuse them, as a slide's body does. */
export function textBlocks(body: Element | undefined, source: Source, isList = false): Block[] {
  const counts: number[] = [];
  return elementsOf(body, 'p').map((paragraph) => {
    const text = lineOf(paragraph, source);
    if (!text) return '';
    const settings = childOf(paragraph, 'pPr');
    const depth = Math.min(Number(settings?.attributes.lvl) || 0, 8);
    const numbering = childOf(settings, 'buAutoNum')?.attributes;
    if (!numbering) {
      counts.length = Math.min(counts.length, depth);
      const hasBullet = childOf(settings, 'buChar') ?? (isList && !childOf(settings, 'buNone'));
      return hasBullet ? { depth, label: '', text } : text;
    }
    const { type = '', startAt = '1' } = numbering;
    const count = advance(counts, depth, (level) => (level < depth ? 0 : Number(startAt)))[depth]!;
    const numeral = numeralOf(count, NUMERALS[type.slice(0, 7)] ?? '1');
    const label = type.endsWith('Both')
      ? `(${numeral})`
      : numeral + (type.endsWith('R') ? ')' : '.');
    return { depth, label, text };
  });
}

function lineOf(paragraph: Element, { relations }: Source): string {
  const line = new Line();
  const runs = elementsOf(paragraph).flatMap((run) =>
    run.name === 'AlternateContent' ? chosenOf(run) : run,
  );
  for (const run of runs) {
    if (run.name === 'br') line.add('\n');
    if (run.name === 'm') line.addMarkdown(equationOf(run));
    if (run.name !== 'r' && run.name !== 'fld') continue;
    const font = childOf(run, 'rPr');
    const { b, i, strike = 'noStrike', baseline } = font?.attributes ?? {};
    const shift = parseInt(baseline ?? '');
    const link = relations.get(childOf(font, 'hlinkClick')?.attributes.id);
    const style: Style = {
      bold: isTrue(b),
      italic: isTrue(i),
      strike: strike !== 'noStrike',
      script: shift ? (shift > 0 ? 'sup' : 'sub') : undefined,
      link: link?.isExternal ? link.target : undefined,
    };
    const symbolFont = childOf(font, 'sym')?.attributes.typeface;
    const text = textOf(childOf(run, 't')).replace(/[\uf020-\uf0ff]/g, (symbol) =>
      inFont(symbol, symbolFont),
    );
    line.add(text, style);
  }
  return line.toString();
}
