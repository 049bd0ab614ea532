import type { FileHandle } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { ReadableStream } from 'node:stream/web';
import { create as disposition } from 'content-disposition';
import type { Context } from 'hono';
import mime from 'mime';
import parseRange from 'range-parser';
import { HoldallError } from '#protocol/errors';
import type { Entry } from '#protocol/files';
import type { ReadableFile } from '../../storage/durable';
import { versionOf } from '../../workspace/entries';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import { chunksOf } from '../../workspace/disk/transfer';
import type { HttpEnv } from '../guards';

/** Never shown as a page: no content policy keeps a page from connecting ahead to a host (S4). */
const MARKUP = /html|xml|xsl|multipart|message/;
/** Under these types a file could be loaded as part of the app, whose origin it shares. */
const LOADABLE = /script|css|wasm|node/;
const UNSATISFIABLE = -1;
const MALFORMED = -2;

/** Answers a GET or HEAD with the open file, and closes it when it is done. */
export async function fileResponse(
  c: Context<HttpEnv>,
  file: FileHandle,
  name: string,
): Promise<Response> {
  const stats = await file.stat().catch(async (error: unknown) => {
    await file.close();
    throw error;
  });
  return contentResponse(c, file, { name, size: stats.size, version: versionOf(stats) });
}

/** The same for any content, such as an earlier version. */
export async function contentResponse(
  c: Context<HttpEnv>,
  file: ReadableFile,
  { name, size, version }: Pick<Entry, 'name' | 'size' | 'version'>,
): Promise<Response> {
  let body: ReadableStream<Uint8Array> | null = null;
  try {
    const etag = `"${version}"`;
    c.header('ETag', etag);
    c.header('Cache-Control', 'private, no-cache');
    if (c.req.header('If-None-Match')?.includes(etag)) return c.body(null, 304);

    const range = (c.req.header('If-Range') ?? etag) === etag ? rangeOf(c, size) : undefined;
    const [start, end] = range ?? [0, size];
    if (range) c.header('Content-Range', `bytes ${start}-${end - 1}/${size}`);
    c.header('Accept-Ranges', 'bytes');
    c.header('Content-Length', String(end - start));
    const type = await mediaTypeOf(file, name);
    const isDownload = c.req.query('download') !== undefined || MARKUP.test(type);
    c.header('Content-Type', type);
    c.header(
      'Content-Disposition',
      disposition(name, { type: isDownload ? 'attachment' : 'inline' }),
    );
    if (c.req.method !== 'HEAD') body = streamOf(c, exactly(file, start, end), () => file.close());
    return c.newResponse(body, range ? 206 : 200);
  } finally {
    if (!body) await file.close();
  }
}

/** `make` is not called for a HEAD. */
export function zipResponse(c: Context<HttpEnv>, name: string, make: () => Readable): Response {
  c.header('Content-Type', 'application/zip');
  c.header('Content-Disposition', disposition(`${name}.zip`));
  if (c.req.method === 'HEAD') return c.body(null);
  const zip = make();
  return c.body(streamOf(c, zip, () => zip.destroy()));
}

/** Reads only as fast as the client takes it, and calls `release` however the response ends. */
export function streamOf(
  { env: { outgoing } }: Context<HttpEnv>,
  chunks: AsyncIterable<Uint8Array>,
  release: () => unknown,
): ReadableStream<Uint8Array> {
  // Not the stream's `cancel`: that is never called if the client has hung up by now.
  if (outgoing.destroyed) release();
  else outgoing.once('close', release);
  return ReadableStream.from(chunks);
}

/** Fails if the file is cut short meanwhile, or the client would wait for the rest for ever. */
async function* exactly(file: ReadableFile, start: number, end: number): AsyncGenerator<Buffer> {
  let at = start;
  for await (const chunk of chunksOf(file, start, end)) {
    at += chunk.length;
    yield chunk;
  }
  if (at < end) throw new HoldallError('version-changed', 'The file changed while it was sent');
}

/** One range, as a start and an exclusive end. RFC 9110 lets any other request have the whole. */
function rangeOf(c: Context, size: number): [number, number] | undefined {
  const header = c.req.header('Range') ?? '';
  const ranges = parseRange(size, header);
  if (ranges === MALFORMED || !header.startsWith('bytes=')) return undefined;
  if (ranges !== UNSATISFIABLE) {
    return ranges.length === 1 ? [ranges[0]!.start, ranges[0]!.end + 1] : undefined;
  }
  // The last bytes of a file that has fewer are all of it, which the parser does not allow for.
  if (/^bytes=-[1-9]/.test(header)) return undefined;
  c.header('Content-Range', `bytes */${size}`);
  throw new HoldallError('range-not-satisfiable', `The file has ${size} bytes`);
}

async function mediaTypeOf(file: ReadableFile, name: string): Promise<string> {
  const named = mime.getType(name);
  // The registry has `.ts` down as a video format.
  const isCode = !named || named === 'video/mp2t' || LOADABLE.test(named);
  if (!isCode && !/^text\/|json$/.test(named)) return named;
  const encoding = await detectFileEncoding(file);
  if (encoding) return `${isCode ? 'text/plain' : named}; charset=${encoding.name}`;
  return named && !LOADABLE.test(named) ? named : 'application/octet-stream';
}
