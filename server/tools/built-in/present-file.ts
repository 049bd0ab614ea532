import type { FileHandle } from 'node:fs/promises';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { ToolResult } from '#protocol/tool-result';
import type { Documents } from '../../documents/documents';
import { readWindow } from '../../documents/line-window';
import { textOf } from '../../documents/text-file';
import { detectFileEncoding, UTF8, type TextEncoding } from '../../workspace/text/text-encoding';
import { answer } from '../tool';
import { footerOf, presentDocument, type DocumentReading } from './present-document';

export interface Reading extends Omit<DocumentReading, 'size'> {
  /** In place of a guess. */
  encoding?: string;
  documents: Documents;
  signal: AbortSignal;
}

/** Any file as a model can take it: a window of its text, and pictures. */
export async function presentFile(file: FileHandle, reading: Reading): Promise<ToolResult> {
  const { path, page = 1, documents, signal } = reading;
  const { size } = await file.stat();
  if (size === 0) return answer(`[${path} is empty]`);
  const document = await documents.open(file, path, { signal });
  if (document) return presentDocument(document, { ...reading, size });
  if (page > 1) throw new HoldallError('bad-request', `${path} has no pages: use startLine`);
  const encoding = await detectFileEncoding(file, reading.encoding);
  if (!encoding) {
    const instead = 'If it is text, give its encoding. Otherwise try RunPython or ExecuteCommand';
    const what = `${path} is a binary file of ${formatBytes(size)}`;
    throw new HoldallError('unreadable', `${what}, not text or a known document. ${instead}.`);
  }
  const window = await readWindow(textOf(file, encoding, signal), reading);
  return answer(
    window.lines.join('\n'),
    footerOf(window, { ...reading, size }),
    encodingNote(encoding, reading),
  );
}

function encodingNote({ name, bomBytes }: TextEncoding, reading: Reading): string | undefined {
  if (bomBytes > 0) return `[Encoding: ${name}, with a byte order mark]`;
  if (name === UTF8.name || reading.encoding) return undefined;
  return `[Encoding: ${name}, by a guess. If letters look wrong, give the right one as encoding.]`;
}
