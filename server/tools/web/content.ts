// What a download is: text to read here, or a file for the workspace.
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { MIMEType } from 'node:util';
import { parse as parseDisposition } from 'content-disposition';
import iconv from 'iconv-lite';
import { HoldallError } from '#protocol/errors';
import { nameOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { decodeText, detectEncoding } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import type { Download } from './request';

const PAGE_BYTES = 10e6;
const HTML = /^(text\/html|application\/xhtml\+xml)$/;
const TEXT = /^(text\/(plain|markdown|xml)|application\/(.+\+)?(json|xml))$/;

export function typeOf({ headers }: Download): MIMEType {
  try {
    return new MIMEType(headers.get('content-type') ?? '');
  } catch {
    return new MIMEType('application/octet-stream');
  }
}

/** Tables and long texts are files too, as a command is the way to work on them. */
export function isForReading(download: Download): boolean {
  const { essence } = typeOf(download);
  if (/^\s*attachment/i.test(download.headers.get('content-disposition') ?? '')) return false;
  if (HTML.test(essence)) return true;
  const isLong = Number(download.headers.get('content-length')) > PAGE_BYTES;
  return TEXT.test(essence) && !isLong && !/\.([ct]sv|pdf|zip)$/i.test(download.url.pathname);
}

export function fileNameOf({ url, headers }: Download): string {
  const { filename } = parseDisposition(headers.get('content-disposition') ?? 'inline').parameters;
  const [inAddress = ''] = new URLSearchParams(
    nameOf(url.pathname).replace(/[+&=]/g, encodeURIComponent),
  ).keys();
  return nameOf(filename ?? '') || inAddress || url.hostname;
}

/** A page's main text as Markdown, and other text as it is. */
export async function textOf(
  download: Download,
  { host, documents }: ToolDeps,
  signal: AbortSignal,
): Promise<string> {
  const { essence, params } = typeOf(download);
  const bytes = await buffer(download.body(PAGE_BYTES));
  const charset: string = params.get('charset') ?? '';
  const encoding = detectEncoding(bytes, iconv.encodingExists(charset) ? charset : undefined);
  if (!encoding)
    throw new HoldallError('unreadable', `${download.url} is not the text it says it is`);
  const content = decodeText(bytes, encoding);
  if (!HTML.test(essence)) return content;

  const path = join(host.outputs, `${newId()}.html`);
  const file = await open(path, 'wx+');
  try {
    await rm(path);
    await file.writeFile(`${download.url.href}\n${content}`);
    const page = await documents.open(file, path, { signal, format: 'page' });
    return await text(page!.draft());
  } finally {
    await file.close();
  }
}
