// PowerPoint 97 to 2003 ([MS-PPT]).
import { slideMark } from '#protocol/document-marks';
import type { CompoundFile } from '../compound-file';
import {
  asideOf,
  commentOf,
  MERGED_LEFT,
  MERGED_UP,
  plainLine,
  tableOf,
  type Block,
} from '../markdown';
import { leftOut, type Pictures } from '../pictures';
import {
  findBody,
  findRecords,
  PictureStore,
  propertyOf,
  recordAt,
  recordsIn,
  SHAPE,
  type BinaryRecord,
} from '../records';
import { damaged, passwordProtected, unsupported } from '../refusals';
import { isTitle, TEXT_HEADER, textBlocks } from './ppt-text';

const RECORD = {
  slide: 1007,
  listEntry: 1011,
  showSettings: 1017,
  object: 3009,
  placeholder: 3011,
  textReference: 3998,
  string: 4026,
  linkNumber: 4051,
  link: 4055,
  list: 4080,
  edit: 4085,
  tagData: 5003,
  comment: 12000,
  group: 0xf003,
  textBox: 0xf00d,
  place: 0xf00f,
};
const ENCRYPTED = 0xf3d1c4df;
const LISTS = { slides: 0, notes: 2 };
const TABLE_PROPERTY = 0x39f;
const HIDDEN_FLAG = 4;
/** Placeholders for the date, the slide's number, the footer and the header. */
const MARGINS = [7, 8, 9, 10];

/** A slide or a page of notes. The text of its placeholders may be kept apart from its shapes. */
interface Page {
  id: number;
  body: Buffer | undefined;
  texts: BinaryRecord[][];
}

export function readPpt(file: CompoundFile, pictures: Pictures): Block[] {
  const { document, objects } = latestSaveOf(file);
  const store = new PictureStore(document, file.read('Pictures'), pictures);
  const addresses = new Map(
    findRecords(document, RECORD.link).map(({ body }) => [
      findBody(body, RECORD.linkNumber)?.readUInt32LE(0),
      stringOf(body, 1),
    ]),
  );
  const pagesOf = (instance: number): Page[] => {
    const pages: Page[] = [];
    const list = findRecords(document, RECORD.list).find((one) => one.instance === instance);
    for (const record of recordsIn(list?.body)) {
      const { type, body } = record;
      if (type === RECORD.listEntry)
        pages.push({ id: body.readUInt32LE(12), body: objects(body.readUInt32LE(0)), texts: [] });
      else if (type === TEXT_HEADER) pages.at(-1)?.texts.push([record]);
      else pages.at(-1)?.texts.at(-1)?.push(record);
    }
    return pages;
  };

  const pageBlocks = ({ body, texts }: Page): Block[] => {
    const textOf = (shape: Buffer): BinaryRecord[] => {
      const box = findBody(shape, RECORD.textBox);
      const index = findBody(box, RECORD.textReference)?.readUInt32LE(0);
      return index === undefined ? recordsIn(box) : (texts[index] ?? []);
    };
    const titles: Block[] = [];
    const read = ({ type, isContainer, body: content }: BinaryRecord): Block[] => {
      if (type === RECORD.group && propertyOf(findBody(content, SHAPE), TABLE_PROPERTY)?.value) {
        return tableOf(gridOf(content, (shape) => textBlocks(textOf(shape), addresses)));
      }
      if (type !== SHAPE) return isContainer ? recordsIn(content).flatMap(read) : [];
      if (MARGINS.includes(findBody(content, RECORD.placeholder)?.[4] ?? 0)) return [];
      const text = textBlocks(textOf(content), addresses);
      if (isTitle(textOf(content))) titles.push(...text.splice(0));
      const mark = findBody(content, RECORD.object)
        ? leftOut('Chart or embedded object')
        : store.markOf(content);
      return [mark ?? '', ...text];
    };
    const blocks = recordsIn(body).flatMap(read);
    return [...titles, ...blocks];
  };

  const [slides, notes] = [pagesOf(LISTS.slides), pagesOf(LISTS.notes)];
  return slides.flatMap((slide, index) => {
    if (!slide.body) throw damaged(`slide ${index + 1} is missing`);
    pictures.slide = index + 1;
    const isHidden = (findBody(slide.body, RECORD.showSettings)?.[10] ?? 0) & HIDDEN_FLAG;
    const notesId = findBody(slide.body, RECORD.slide)?.readUInt32LE(16);
    const comments = findRecords(slide.body, RECORD.tagData).flatMap(({ body }) =>
      findRecords(body, RECORD.comment),
    );
    return [
      slideMark(index + 1, slides.length, isHidden ? 'hidden' : undefined),
      ...pageBlocks(slide),
      asideOf('Speaker notes', notes.filter(({ id }) => id === notesId).flatMap(pageBlocks)),
      ...comments.map(({ body }) => commentOf(stringOf(body, 0), plainLine(stringOf(body, 1)))),
    ];
  });
}

/** Each save may append to the file, so it also holds slides as they once were. */
function latestSaveOf(file: CompoundFile) {
  const [stream, user] = [file.read('PowerPoint Document'), file.read('Current User')];
  if (user.length < 20 || file.has('Header')) throw unsupported('from PowerPoint 95 or earlier');
  if (user.readUInt32LE(12) === ENCRYPTED) throw passwordProtected();
  const places = new Map<number, number>();
  const latest = user.readUInt32LE(16);
  const seen = new Set([0]);
  for (let at = latest; !seen.has(at);) {
    seen.add(at);
    const { type, body: edit } = recordAt(stream, at);
    if (type !== RECORD.edit) throw damaged('its list of slides is broken');
    const directory = recordAt(stream, edit.readUInt32LE(12)).body;
    for (let entry = 0; entry < directory.length; entry += 4) {
      const header = directory.readUInt32LE(entry);
      for (let id = header & 0xfffff, left = header >>> 20; left > 0; left--, id++) {
        entry += 4;
        if (!places.has(id)) places.set(id, directory.readUInt32LE(entry));
      }
    }
    at = edit.readUInt32LE(8);
  }
  const objects = (id: number): Buffer | undefined =>
    places.has(id) ? recordAt(stream, places.get(id)!).body : undefined;
  return { objects, document: objects(recordAt(stream, latest).body.readUInt32LE(16)) };
}

function stringOf(container: Buffer, instance: number): string {
  return (
    findRecords(container, RECORD.string)
      .find((one) => one.instance === instance)
      ?.body.toString('utf16le') ?? ''
  );
}

/** A table is a group of boxes and lines, and only their places say which cell each box is. */
function gridOf(group: Buffer, read: (shape: Buffer) => Block[]): Block[][][] {
  const cells = findRecords(group, SHAPE)
    .slice(1)
    .flatMap(({ body: shape }) => {
      const place = findBody(shape, RECORD.place);
      const [left = 0, top = 0, right = 0, bottom = 0] = [0, 4, 8, 12].map((at) =>
        place?.readInt32LE(at),
      );
      return left < right && top < bottom ? { shape, left, top, right, bottom } : [];
    });
  const lines = (side: 'left' | 'top'): number[] =>
    [...new Set(cells.map((cell) => cell[side]))].sort((a, b) => a - b);
  const columns = lines('left');
  return lines('top').map((y) =>
    columns.map((x) => {
      const cell = cells.findLast(
        ({ left, top, right, bottom }) => left <= x && x < right && top <= y && y < bottom,
      );
      if (!cell) return [];
      if (cell.top < y) return [MERGED_UP];
      return cell.left < x ? [MERGED_LEFT] : read(cell.shape);
    }),
  );
}
