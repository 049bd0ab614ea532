// What a download is: text to read here, or a file for the workspace.
import { isUtf8 } from 'node:buffer';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { MIMEType } from 'node:util';
import { parse as parseDisposition } from 'content-disposition';
import iconv from 'iconv-lite';
import { decodeWords } from 'postal-mime';
import { HoldallError } from '#protocol/errors';
import { nameOf } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { withFile } from '../../storage/durable';
import { decodeText, detectEncoding } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { headerText, type Download } from './request';

const PAGE_BYTES = 10e6;
const HTML = /^(text\/html|application\/xhtml\+xml)$/;
const TEXT = /^(text\/(plain|markdown|xml)|application\/(.+\+)?(json|xml))$/;
/** A page whose tag can be read as ASCII is not in UTF-16, whatever the tag says. */
const OWN_LABEL = /<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?(?!utf-16)([\w-]+)/i;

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
  const header = headerText(headers, 'content-disposition');
  const { filename = '' } = parseDisposition(header || 'inline').parameters;
  // Browsers also decode a plain `filename` that is written as in an address or a mail.
  const given = /filename\*/i.test(header) ? filename : decodeWords(unescaped(filename));
  return nameOf(given) || unescaped(nameOf(url.pathname)) || url.hostname;
}

function unescaped(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    const bytes = Buffer.from(escapes.replaceAll('%', ''), 'hex');
    return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  });
}

/** The encoding that browsers take a label to mean: ISO-8859-1 is Windows-1252 to them. */
function encodingNamed(label: string | undefined): string | undefined {
  try {
    const { encoding } = new TextDecoder(label ?? '');
    return iconv.encodingExists(encoding) ? encoding : undefined;
  } catch {
    return undefined;
  }
}

/** A page's main text as Markdown, and other text as it is. */
export async function textOf(
  download: Download,
  { host, documents }: ToolDeps,
  signal: AbortSignal,
): Promise<string> {
  const { essence, params } = typeOf(download);
  const bytes = await buffer(download.body(PAGE_BYTES));
  const head = /html|xml/.test(essence) ? bytes.toString('latin1', 0, 4096) : '';
  const inPage = OWN_LABEL.exec(head)?.[1];
  const named = encodingNamed(params.get('charset') ?? undefined) ?? encodingNamed(inPage);
  const encoding = detectEncoding(bytes, named);
  if (!encoding)
    throw new HoldallError('unreadable', `${download.url} is not the text it says it is`);
  const content = decodeText(bytes, encoding);
  if (!HTML.test(essence)) return content;

  const path = join(host.outputs, `${newId()}.html`);
  return withFile(open(path, 'wx+'), async (file) => {
    await rm(path);
    await file.writeFile(`${download.url.href}\n${content}`);
    const page = await documents.open(file, path, { signal, format: 'page' });
    return await text(page!.draft());
  });
}
