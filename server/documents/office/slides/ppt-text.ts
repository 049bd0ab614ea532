// One text of a PowerPoint 97 file: its characters, then runs of paragraph and character settings.
import { headingOf, joinBlocks, Line, type Block, type Style } from '../markdown';
import { findBody, type BinaryRecord } from '../records';

export const TEXT_HEADER = 3999;
const WIDE_TEXT = 4000;
const SETTINGS = 4001;
const NARROW_TEXT = 4008;
const LINK_RANGE = 4063;
const LINK = 4083;
const TITLES = [0, 6];
const BODIES = [1, 7, 8];

/** The bit of a run's mask that says a field is there, and the field's size, in the order stored. */
type Layout = [mask: number, bytes: number][];
const words = (...masks: number[]): Layout => masks.map((mask) => [mask, 2]);
const BULLET = 0xf;
const TAB_STOPS = 0x100000;
const FONT_STYLE = 0xffff;
const SHIFT = 0x80000;
const PARAGRAPH: Layout = [
  ...words(BULLET, 0x80, 0x10, 0x40),
  [0x20, 4],
  ...words(
    0x800,
    0x1000,
    0x2000,
    0x4000,
    0x100,
    0x400,
    0x8000,
    TAB_STOPS,
    0x10000,
    0xe0000,
    0x200000,
  ),
];
const CHARACTER: Layout = [
  ...words(FONT_STYLE, 0x10000, 0x200000, 0x400000, 0x800000, 0x20000),
  [0x40000, 4],
  [SHIFT, 2],
];

interface Run {
  /** The index of the character after it. */
  end: number;
  depth: number;
  mask: number;
  fields: Map<number, number>;
}

export function isTitle([header]: BinaryRecord[]): boolean {
  return header?.type === TEXT_HEADER && TITLES.includes(header.body.readUInt32LE(0));
}

/** `addresses` holds the file's links by their number. */
export function textBlocks(
  records: BinaryRecord[],
  addresses: Map<number | undefined, string>,
): Block[] {
  const bodyOf = (type: number): Buffer | undefined =>
    records.find((one) => one.type === type)?.body;
  const text =
    bodyOf(WIDE_TEXT)?.toString('utf16le') ?? bodyOf(NARROW_TEXT)?.toString('latin1') ?? '';
  // A star alone holds the place of a slide's number, date or footer.
  if (text.trim() === '*') return [];
  const [paragraphs, characters] = runsOf(bodyOf(SETTINGS) ?? Buffer.alloc(0), text.length);
  const links = records.flatMap(({ type, body }, index) => {
    if (type !== LINK_RANGE) return [];
    const address = addresses.get(findBody(records[index - 1]?.body, LINK)?.readUInt32LE(4));
    return { start: body.readUInt32LE(0), end: body.readUInt32LE(4), address };
  });
  const isBody = BODIES.includes(bodyOf(TEXT_HEADER)?.readUInt32LE(0) ?? 0);
  const blocks = [...text.matchAll(/[^\r]+/g)].map(({ 0: content, index: start }): Block => {
    const line = new Line();
    for (let at = start; at < start + content.length; at++) {
      const link = links.find((one) => one.start <= at && at < one.end)?.address;
      line.add(text[at] === '\v' ? '\n' : text[at]!, {
        ...styleOf(characters.find(({ end }) => at < end)),
        link,
      });
    }
    const { depth = 0, mask = 0, fields } = paragraphs.find(({ end }) => start < end) ?? {};
    const hasBullet = mask & 1 ? fields!.get(BULLET)! & 1 : isBody;
    const markdown = line.toString();
    return markdown && hasBullet && !isTitle(records)
      ? { depth, label: '', text: markdown }
      : markdown;
  });
  return isTitle(records) ? [headingOf(2, joinBlocks(blocks))] : blocks;
}

function styleOf(run: Run | undefined): Style {
  const font = (run?.fields.get(FONT_STYLE) ?? 0) & (run?.mask ?? 0);
  const shift = run?.fields.get(SHIFT);
  return {
    bold: Boolean(font & 1),
    italic: Boolean(font & 2),
    script: shift ? (shift > 0 ? 'sup' : 'sub') : undefined,
  };
}

function runsOf(bytes: Buffer, length: number): [Run[], Run[]] {
  let at = 0;
  const take = (size: number): number =>
    (at += size) <= bytes.length ? bytes.readIntLE(at - size, size) : 0;
  const read = (layout: Layout): Run[] => {
    const runs: Run[] = [];
    for (let end = 0; end <= length && at < bytes.length;) {
      end += take(4);
      const run: Run = {
        end,
        depth: layout === PARAGRAPH ? take(2) : 0,
        mask: take(4),
        fields: new Map(),
      };
      for (const [mask, size] of layout) {
        if (run.mask & mask) run.fields.set(mask, take(size));
        if (run.mask & mask && mask === TAB_STOPS) at += 4 * Math.max(run.fields.get(mask)!, 0);
      }
      runs.push(run);
    }
    return runs;
  };
  return [read(PARAGRAPH), read(CHARACTER)];
}
