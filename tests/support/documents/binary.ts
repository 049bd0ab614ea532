// The smallest DOC, PPT, XLS and MSG files, after [MS-DOC], [MS-PPT], [MS-XLS] and [MS-OXMSG].
import { compound, u16, u32, utf16 } from './sample';

const bytes = (...values: number[]) => Buffer.from(values);
const { concat } = Buffer;

export const DOC = {
  strike: bytes(0x37, 0x08, 1),
  raised: bytes(0x48, 0x2a, 1),
  deleted: bytes(0x00, 0x08, 1),
  inserted: bytes(0x01, 0x08, 1),
  inTable: bytes(0x16, 0x24, 1),
  /** Ends a row of equal cells. A cell's flags are 0x60 to start a vertical merge, and 0x20 to carry it on. */
  row: (...flags: number[]) =>
    concat([
      bytes(0x16, 0x24, 1, 0x17, 0x24, 1),
      u16(0xd608, 4 + flags.length * 22),
      bytes(flags.length),
      u16(0, ...flags.map((_, at) => (at + 1) * 2000)),
      ...flags.map((flag) => concat([u16(flag)], 20)),
    ]),
};

/** Settings are the paragraph's for text that ends one, and otherwise the characters'. */
export function doc(runs: [text: string, settings?: Buffer][], flags = 0) {
  const TEXT_AT = 1024;
  const text = runs.map(([content]) => content).join('');
  const page = (isParagraphs: boolean) => {
    const result = Buffer.alloc(512);
    let [at, free] = [TEXT_AT, 510];
    const offsets = new Map<Buffer, number>();
    const entries = runs.flatMap(([content, settings]) => {
      at += content.length * 2;
      const endsParagraph = '\r\x07'.includes(content.at(-1)!);
      if (isParagraphs && !endsParagraph) return [];
      if (!settings || endsParagraph !== isParagraphs) return { end: at, place: 0 };
      const size = Math.ceil(settings.length / 2) + 1;
      const stored = isParagraphs
        ? concat([bytes(0, size, 0, 0), settings])
        : concat([bytes(settings.length), settings]);
      // Runs share their settings, or a table's would not fit the page.
      if (!offsets.has(settings)) offsets.set(settings, (free -= size * 2 + 2));
      stored.copy(result, offsets.get(settings));
      return { end: at, place: offsets.get(settings)! / 2 };
    });
    const places = entries.map(({ place }) => concat([bytes(place)], isParagraphs ? 13 : 1));
    concat([u32(TEXT_AT, ...entries.map(({ end }) => end)), ...places]).copy(result);
    return result.fill(entries.length, 511);
  };
  const header = concat([u16(0xa5ec, 0xc1, 0, 0x409, 0, 0x1200 | flags, 0xbf)], TEXT_AT);
  const end = TEXT_AT + text.length * 2;
  u32(TEXT_AT, end).copy(header, 0x18);
  for (const [at, value] of [
    [0x20, 14],
    [0x3e, 22],
    [0x40, 4096],
    [0x4c, text.length],
    [0x98, 93],
  ])
    header.writeUInt16LE(value!, at);
  const tables = {
    1: concat([
      u16(18, 1, 10, 1, 91, 15, 0, 0, 0, 0),
      u16(30, 0, 0xfff1, 2, 30, 0, 6),
      utf16('Normal'),
      u16(0, 2, 0, 0),
    ]),
    12: u32(TEXT_AT, end, 6),
    13: u32(TEXT_AT, end, 7),
    33: concat([bytes(2), u32(16, 0, text.length), u16(0), u32(TEXT_AT), u16(0)]),
  };
  let tableAt = 0;
  for (const [index, table] of Object.entries(tables)) {
    u32(tableAt, table.length).copy(header, 0x9a + Number(index) * 8);
    tableAt += table.length;
  }
  return compound({
    WordDocument: concat([concat([header, utf16(text)], 3072), page(false), page(true)]),
    '1Table': concat(Object.values(tables)),
  });
}

const record = (type: number, kind: number, ...parts: Buffer[]) =>
  concat([u16(kind, type), u32(concat(parts).length), ...parts]);
const box = (type: number, ...parts: Buffer[]) => record(type, 0xf, ...parts);

export function ppt(slides: { title: string; body: string; notes: string; isHidden?: boolean }[]) {
  const text = (role: number, content: string) =>
    box(0xf004, box(0xf00d, record(3999, 0, u32(role)), record(4000, 0, utf16(content))));
  const drawing = (...shapes: Buffer[]) => box(1036, box(0xf002, box(0xf003, ...shapes)));
  const list = (instance: number, first: number, id: number) =>
    record(
      4080,
      (instance << 4) | 0xf,
      ...slides.map((_, at) => record(1011, 0, u32(first + at * 2, 0, 0, id + at, 0))),
    );
  const objects = [
    box(1000, list(0, 2, 256), list(2, 3, 512)),
    ...slides.flatMap(({ title, body, notes, isHidden }, at) => [
      box(
        1006,
        record(1007, 2, u32(0, 0, 0, 0, 512 + at, 0)),
        record(1017, 0, u32(0, 0), u16(0, isHidden ? 4 : 0, 0, 0)),
        drawing(text(0, title), text(1, body)),
      ),
      box(1008, record(1009, 1, u32(256 + at, 0)), drawing(text(2, notes))),
    ]),
  ];
  const places = objects.map((_, at) => concat(objects.slice(0, at)).length);
  const directory = record(6002, 0, u32((objects.length << 20) | 1, ...places));
  const directoryAt = concat(objects).length;
  return compound({
    'PowerPoint Document': concat([
      ...objects,
      directory,
      record(4085, 0, u32(256, 0x03000000, 0, directoryAt, 1, objects.length + 1, 1)),
    ]),
    'Current User': record(
      4086,
      0,
      u32(20, 0xe391c05f, directoryAt + directory.length, 0x03f40000, 3, 8),
    ),
  });
}

/** `fields` are by property tag. Text is stored as Unicode. */
export function msg(
  fields: Record<string, string | Buffer>,
  attachments: Record<string, Buffer> = {},
) {
  const folder = (path: string, values: typeof fields, headerBytes: number) => [
    [`${path}__properties_version1.0`, Buffer.alloc(headerBytes)],
    ...Object.entries(values).map(([tag, value]) =>
      typeof value === 'string'
        ? [`${path}__substg1.0_${tag}001F`, utf16(value)]
        : [`${path}__substg1.0_${tag}0102`, value],
    ),
  ];
  const attached = Object.entries(attachments).flatMap(([name, content], at) =>
    folder(`__attach_version1.0_#0000000${at}/`, { 3707: name, 3701: content }, 8),
  );
  return compound(Object.fromEntries([...folder('', fields, 32), ...attached]));
}

/** Outlook's wrapping for RTF, in its uncompressed form. */
export const storedRtf = (rtf: string) =>
  concat([u32(rtf.length + 12, rtf.length, 0x414c454d, 0), Buffer.from(rtf)]);

/** A1 is 10⁶, whose text goes on in a second record, and B1 is a struck 450. A box lies on them. */
export function xlsWithFonts() {
  const record = (type: number, ...parts: Buffer[]) =>
    concat([u16(type, concat(parts).length), ...parts]);
  const begin = (kind: number) => record(0x809, u16(0x600, kind, 0, 0), u32(0, 6));
  const font = (flags: number, script: number) =>
    record(0x31, u16(200, flags, 0x7fff, 400, script, 0, 0), bytes(1, 1), utf16('A'));
  const style = (number: number) => record(0xe0, concat([u16(number)], 20));
  const globals = (sheetAt: number) =>
    concat([
      begin(5),
      ...[font(0, 0), font(0, 1), font(8, 0), style(0), style(2)],
      record(0x85, u32(sheetAt), bytes(0, 0, 1, 1), utf16('A')),
      record(0xfc, u32(1, 1), u16(3), bytes(8), u16(1), Buffer.from('10')),
      record(0x3c, bytes(1), utf16('6'), u16(2, 1)),
      record(0x0a),
    ]);
  const cells = [record(0xfd, u16(0, 0, 0), u32(0)), record(0x27e, u16(0, 1, 1), u32(450 * 4 + 2))];
  cells.push(
    ...[begin(32), record(0x0a)],
    record(0x5d, u16(0x15, 18, 6, 1), Buffer.alloc(18)),
    record(0x1b6, Buffer.alloc(10), u16(10, 16), Buffer.alloc(4)),
    record(0x3c, bytes(0), Buffer.from('Net, in ')),
    record(0x3c, bytes(1), utf16('zł')),
    record(0x3c, u16(0, 0, 0, 0, 10, 0, 0, 0)),
  );
  const size = record(0x200, u32(0, 1), u16(0, 2, 0));
  return compound({
    Workbook: concat([globals(globals(0).length), begin(16), size, ...cells, record(0x0a)]),
  });
}
