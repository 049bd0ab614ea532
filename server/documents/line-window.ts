export const WINDOW = { lines: 2000, bytes: 50_000 } as const;
/** In a web page's text, the line after which the links around its main part are listed. */
export const OTHER_LINKS = '[Other links on this page]';

/** Counted from 1, with both ends included. */
export interface LineRange {
  startLine?: number;
  endLine?: number;
}

export interface LineWindow {
  lines: string[];
  firstLine: number;
  /** Known only if the text ended within reach. */
  totalLines?: number;
  /** The one line shown is longer than a window, and this is its start. */
  isCut: boolean;
}

/**
 * Splits at LF, CRLF or CR, a batch at a time. A line over `longest` characters is handed on, cut,
 * as soon as it gets that long, so that nobody has to hold it or wait for its end.
 */
export async function* linesOf(
  text: AsyncIterable<string>,
  longest: number,
): AsyncGenerator<string[]> {
  let open = '';
  let isSkipping = false;
  let endedInCr = false;
  for await (const chunk of text) {
    if (chunk === '') continue;
    const lines = chunk.slice(endedInCr && chunk.startsWith('\n') ? 1 : 0).split(/\r\n?|\n/);
    endedInCr = chunk.endsWith('\r');
    if (isSkipping) {
      if (lines.length === 1) continue;
      lines.shift();
    } else lines[0] = open + lines[0];
    open = lines.pop() ?? '';
    isSkipping = open.length > longest;
    if (isSkipping) {
      lines.push(open);
      open = '';
    }
    yield lines;
  }
  if (open) yield [open];
}

/** Reads no further than the window reaches, and holds no more than it shows. */
export async function readWindow(
  text: AsyncIterable<string>,
  { startLine: firstLine = 1, endLine = Infinity }: LineRange,
): Promise<LineWindow> {
  const lastLine = Math.min(endLine, firstLine + WINDOW.lines - 1);
  const lines: string[] = [];
  let room: number = WINDOW.bytes;
  let number = 0;
  for await (const batch of linesOf(text, WINDOW.bytes)) {
    for (const line of batch) {
      if (++number < firstLine) continue;
      const size = Buffer.byteLength(line);
      if (size > room && lines.length === 0) {
        const { read } = new TextEncoder().encodeInto(line, new Uint8Array(room));
        return { lines: [line.slice(0, read)], firstLine, isCut: true };
      }
      if (size > room || number > lastLine) return { lines, firstLine, isCut: false };
      lines.push(line);
      room -= size + 1;
    }
  }
  return { lines, firstLine, totalLines: number, isCut: false };
}
