import { decodeText, reencode, type TextEncoding } from './text-encoding';

const LINE = /([^\r\n]*)(\r\n?|\n)/g;

export interface Rewritten {
  bytes: Buffer;
  /** The old encoding cannot hold the new text, which is now UTF-8 with a byte order mark. */
  isConverted: boolean;
}

/** `text` in place of a file's content, with its encoding, byte order mark and line ends. */
export function rewriteText(original: Buffer, encoding: TextEncoding, text: string): Rewritten {
  const unmarked = encoding.bomBytes > 0 ? text.replace(/^\ufeff/, '') : text;
  const ended = withLineEndsOf(
    decodeText(original, encoding),
    unmarked.replace(/\p{Cs}/gu, '\ufffd'),
  );
  const bytes = reencode(original, encoding, ended);
  // The mark tells programs that expect the old encoding, such as Excel, that it has changed.
  return { bytes: bytes ?? Buffer.from(ended.replace(/^\ufeff?/, '\ufeff')), isConverted: !bytes };
}

/** A line that was there keeps its end, as Excel ends rows with CRLF and lines in a cell with LF. */
function withLineEndsOf(old: string, text: string): string {
  if (!old.includes('\r') || text.includes('\r')) return text;
  const lines = [...old.matchAll(LINE)];
  const ends = new Map(lines.map(([, line, end]) => [line, end]));
  const usual = lines.at(-1)?.[2];
  return text.replace(LINE, (_, line: string) => `${line}${ends.get(line) ?? usual}`);
}
