// The nested records of PowerPoint 97 files, and of the drawings in Word 97 files ([MS-ODRAW]).
import { leftOut, type Pictures } from './pictures';

export interface BinaryRecord {
  type: number;
  instance: number;
  isContainer: boolean;
  body: Buffer;
}

export const HEADER_BYTES = 8;
export const SHAPE = 0xf004;
export const PICTURE_ENTRY = 0xf007;
const PROPERTY_TABLES = [0xf00b, 0xf122];
const PHOTOS = [0xf01d, 0xf01e, 0xf029, 0xf02a];
const PICTURE_NUMBER = 0x104;
const DESCRIPTION = 0x381;

export function recordAt(bytes: Buffer, at: number): BinaryRecord {
  const [kind, start] = [bytes.readUInt16LE(at), at + HEADER_BYTES];
  return {
    type: bytes.readUInt16LE(at + 2),
    instance: kind >> 4,
    isContainer: (kind & 0xf) === 0xf,
    body: bytes.subarray(start, start + bytes.readUInt32LE(at + 4)),
  };
}

export function recordsIn(bytes: Buffer | undefined): BinaryRecord[] {
  const records: BinaryRecord[] = [];
  for (let at = 0; bytes && at + HEADER_BYTES <= bytes.length;) {
    records.push(recordAt(bytes, at));
    at += HEADER_BYTES + records.at(-1)!.body.length;
  }
  return records;
}

/** Records of this type at any depth, but not those within one another. */
export function findRecords(bytes: Buffer | undefined, type: number): BinaryRecord[] {
  return recordsIn(bytes).flatMap((record) => {
    if (record.type === type) return record;
    return record.isContainer ? findRecords(record.body, type) : [];
  });
}

export function findBody(bytes: Buffer | undefined, type: number): Buffer | undefined {
  return findRecords(bytes, type)[0]?.body;
}

/** A shape's property. One that is too long for a number also has `data`. */
export function propertyOf(
  shape: Buffer | undefined,
  id: number,
): { value: number; data: Buffer } | undefined {
  for (const { type, instance: count, body } of recordsIn(shape)) {
    if (!PROPERTY_TABLES.includes(type)) continue;
    let dataAt = count * 6;
    for (let at = 0; at < count * 6 && at + 6 <= body.length; at += 6) {
      const [key, value] = [body.readUInt16LE(at), body.readUInt32LE(at + 2)];
      const data = body.subarray(dataAt, (dataAt += key & 0x8000 ? value : 0));
      if ((key & 0x3fff) === id) return { value, data };
    }
  }
}

/** The pictures that a file's shapes refer to by number. */
export class PictureStore {
  readonly #entries: BinaryRecord[];

  /** An entry holds its picture, or else the place of it in `stream`. */
  constructor(
    drawing: Buffer | undefined,
    private readonly stream: Buffer,
    private readonly pictures: Pictures,
  ) {
    this.#entries = findRecords(drawing, PICTURE_ENTRY);
  }

  /** Gives nothing if the shape is not a picture. */
  markOf(
    shape: Buffer | undefined,
    number = propertyOf(shape, PICTURE_NUMBER)?.value,
  ): string | undefined {
    if (!number) return undefined;
    const description = propertyOf(shape, DESCRIPTION)
      ?.data.toString('utf16le')
      .replaceAll('\0', '');
    const entry = this.#entries[number - 1]?.body;
    if (!entry) return leftOut('Picture', description);
    const inPlace = entry.subarray(36 + entry.readUInt8(33));
    const bytes = inPlace.length > 0 ? inPlace : this.stream.subarray(entry.readUInt32LE(28));
    const picture = bytes.length > HEADER_BYTES ? recordAt(bytes, 0) : undefined;
    if (!picture || !PHOTOS.includes(picture.type)) return leftOut('Drawing', description);
    // The picture follows one or two hashes of it, and a tag.
    const read = (): Buffer => picture.body.subarray(picture.instance & 1 ? 33 : 17);
    return this.pictures.mark(read, '', description, entry.toString('hex', 2, 32));
  }
}
