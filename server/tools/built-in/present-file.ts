import type { FileHandle } from 'node:fs/promises';
import { HoldallError } from '#protocol/errors';
import { formatBytes, formatCount } from '#protocol/format';
import { KiB } from '#protocol/limits';
import type { ToolResult } from '#protocol/tool-result';
import { readAt } from '../../storage/durable';
import { detectFileEncoding, UTF8, type TextEncoding } from '../../workspace/text/text-encoding';
import type { Extraction } from '../../documents/extraction';
import { formatOf } from '../../documents/formats';
import { readWindow, WINDOW, type LineRange, type LineWindow } from '../../documents/line-window';
import { withScans } from '../../documents/scanned-pages';
import { textOf } from '../../documents/text-file';
import { answer } from '../tool';

const SIGNATURE_BYTES = 8 * KiB;

export interface Reading extends LineRange {
  path: string;
  /** In place of a guess. */
  encoding?: string;
  extraction: Extraction;
  signal: AbortSignal;
  /** How to get the lines from `nextLine` on. */
  readOn: (nextLine: number) => string;
}

/** Any file as a model can take it: a window of its text, or a picture. */
export async function presentFile(file: FileHandle, reading: Reading): Promise<ToolResult> {
  const { path, extraction, signal } = reading;
  const { size } = await file.stat();
  if (size === 0) return answer(`[${path} is empty]`);
  const format = formatOf(await readAt(file, 0, SIGNATURE_BYTES), path);
  if (format === 'image') {
    const image = await extraction.image(file, signal);
    return { ...answer(`[Image: ${path}, ${formatBytes(size)}]`), images: [image] };
  }
  if (format) {
    const read = await extraction.text(file, format, signal, (text) => readWindow(text, reading));
    const { window, pages } = format === 'pdf' ? withScans(read) : { window: read, pages: [] };
    const images = await Promise.all(pages.map((page) => extraction.image(file, signal, page)));
    return { ...answer(window.lines.join('\n'), footerOf(window, reading, size)), images };
  }
  const encoding = await detectFileEncoding(file, reading.encoding);
  if (!encoding) {
    const instead = 'If it is text, give its encoding. Otherwise try RunPython or ExecuteCommand';
    const what = `${path} is a binary file of ${formatBytes(size)}`;
    throw new HoldallError('unreadable', `${what}, not text or a known document. ${instead}.`);
  }
  const window = await readWindow(textOf(file, encoding, signal), reading);
  return answer(
    window.lines.join('\n'),
    footerOf(window, reading, size),
    encodingNote(encoding, reading),
  );
}

function encodingNote({ name, bomBytes }: TextEncoding, reading: Reading): string | undefined {
  if (bomBytes > 0) return `[Encoding: ${name}, with a byte order mark]`;
  if (name === UTF8.name || reading.encoding) return undefined;
  return `[Encoding: ${name}, by a guess. If letters look wrong, give the right one as encoding.]`;
}

function footerOf(window: LineWindow, { path, readOn }: Reading, size: number): string | undefined {
  const { lines, firstLine, totalLines, isCut } = window;
  const lastLine = firstLine + lines.length - 1;
  if (isCut) {
    const shown = `this is its first ${formatBytes(WINDOW.bytes)}, and a command can get the rest`;
    return `[Line ${firstLine} is very long: ${shown}. ${readOn(firstLine + 1)}]`;
  }
  if (totalLines === undefined) {
    const shown = `Lines ${firstLine}-${lastLine} of a ${formatBytes(size)} file`;
    return `[${shown}. ${readOn(lastLine + 1)}]`;
  }
  if (firstLine === 1) return lines.some(Boolean) ? undefined : `[${path} holds no text]`;
  if (lines.length === 0) {
    const length = formatCount(totalLines, 'line');
    throw new HoldallError('bad-request', `startLine is ${firstLine}, but ${path} has ${length}`);
  }
  return `[Lines ${firstLine}-${lastLine}, the end of the file]`;
}
