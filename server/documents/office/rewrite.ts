// Writes a zip again with some parts changed. The zip libraries would expand and pack every part,
// but for fflate's stream, whose zips the renderer refuses.
import { crc32, deflateRawSync } from 'node:zlib';
import type { Archive } from './archive';
import { passwordProtected } from './refusals';

/** New content by part name, in any letter case. A new name adds a part, and `null` removes one. */
export type PartChanges = ReadonlyMap<string, Buffer | string | null>;

interface PackedPart {
  name: string;
  method: number;
  time: number;
  date: number;
  checksum: number;
  size: number;
  packed: Buffer;
}

const SIGNATURES = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50 };
const ZIP_VERSION = 20;
const UTF8_NAME_FLAG = 0x800;
const DEFLATED = 8;
/** 1 January 1980, which Office gives every part. */
const FIRST_DATE = 0x21;

/** Parts keep their order, and those not named keep their packed bytes. */
export function rewrite(archive: Archive, changes: PartChanges): Buffer {
  const left = new Map([...changes].map((change) => [change[0].toLowerCase(), change]));
  const parts = archive.entries.flatMap((entry): PackedPart[] => {
    if (entry.isEncrypted()) throw passwordProtected();
    const { fileName: name } = entry;
    const [, content] = left.get(name.toLowerCase()) ?? [];
    if (content !== undefined) return pack(name, content);
    return [
      {
        name,
        method: entry.compressionMethod,
        time: entry.lastModFileTime,
        date: entry.lastModFileDate,
        checksum: entry.crc32,
        size: entry.uncompressedSize,
        packed: archive.packed(entry),
      },
    ];
  });
  const added = [...left.values()].filter(([name]) => !archive.has(name));
  return zipOf([...parts, ...added.flatMap(([name, content]) => pack(name, content))]);
}

function pack(name: string, content: Buffer | string | null): PackedPart[] {
  if (content === null) return [];
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  // The fastest level, as in Office itself.
  const packed = deflateRawSync(bytes, { level: 1 });
  const checksum = crc32(bytes);
  return [
    { name, method: DEFLATED, time: 0, date: FIRST_DATE, checksum, size: bytes.length, packed },
  ];
}

function zipOf(parts: PackedPart[]): Buffer {
  const [body, list]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const { name, method, time, date, checksum, size, packed } of parts) {
    const rawName = Buffer.from(name);
    const flags = rawName.length > name.length ? UTF8_NAME_FLAG : 0;
    const common = Buffer.concat([
      shorts(ZIP_VERSION, flags, method, time, date),
      longs(checksum, packed.length, size),
      shorts(rawName.length, 0),
    ]);
    const header = Buffer.concat([longs(SIGNATURES.local), common, rawName]);
    body.push(header, packed);
    list.push(longs(SIGNATURES.central), shorts(ZIP_VERSION), common);
    list.push(shorts(0, 0, 0), longs(0, offset), rawName);
    offset += header.length + packed.length;
  }
  const contents = Buffer.concat(list);
  const counts = shorts(0, 0, parts.length, parts.length);
  const end = [longs(SIGNATURES.end), counts, longs(contents.length, offset), shorts(0)];
  return Buffer.concat([...body, contents, ...end]);
}

function shorts(...values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 2);
  values.forEach((value, index) => bytes.writeUInt16LE(value, index * 2));
  return bytes;
}

function longs(...values: number[]): Buffer {
  const bytes = Buffer.alloc(values.length * 4);
  values.forEach((value, index) => bytes.writeUInt32LE(value, index * 4));
  return bytes;
}
