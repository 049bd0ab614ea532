import { create as disposition } from 'content-disposition';
import type { Context } from 'hono';
import { compress } from 'hono/compress';
import * as z from 'zod/mini';
import { parseMark } from '#protocol/document-marks';
import { HoldallError } from '#protocol/errors';
import { officeKindOf, pdfNameOf } from '#protocol/office-files';
import { fileUrl, nameOf } from '#protocol/paths';
import { parse } from '#protocol/schema';
import { pictureOf, type Document } from '../../documents/document';
import type { Format } from '../../documents/formats';
import { textOf } from '../../documents/text-file';
import type { ReadableFile } from '../../storage/durable';
import { fileStateOf, type KnownFile } from '../../workspace/catalogue/file-state';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { TransportDeps } from '../deps';
import { ownerOnly, type App } from '../guards';
import { jsonBody } from '../json-body';
import { streamOf } from './files-response';
import { pathInQuery } from './workspace';

const MOST_DOCX_BYTES = 64e6;
const whole = (most: number) => z.coerce.number().check(z.multipleOf(1), z.gte(1), z.lte(most));
const PictureQuery = z.object({
  number: z._default(whole(1e6), 1),
  side: z._default(whole(4096), 1568),
  page: z.optional(whole(1e6)),
});

type Opened = KnownFile & { file: ReadableFile };

/** Files in a form that a browser can show. */
export function previewRoutes(app: App, { workspace, versions, documents }: TransportDeps): void {
  /** The file at `?path=`, or the history's `?version=`. The caller closes it. */
  async function openAsked(c: Context): Promise<Opened> {
    const id = c.req.query('version');
    if (id) return versions.open(id);
    const path = pathInQuery(c);
    const file = await workspace.open(path);
    return { path, file, state: fileStateOf(await file.stat()) };
  }

  async function withDocument(
    c: Context,
    format: Format | undefined,
    respond: (document: Document, known: KnownFile) => Promise<Response>,
  ): Promise<Response> {
    const { file, ...known } = await openAsked(c);
    try {
      const document = await documents.openVersion(file, known, {
        signal: c.req.raw.signal,
        format,
      });
      if (!document) throw new HoldallError('unreadable', `${known.path} holds no picture`);
      return await respond(document, known);
    } finally {
      await file.close();
    }
  }

  app.get('/api/workspace/document', compress(), async (c) => {
    const [{ path, file, state }, { signal }] = [await openAsked(c), c.req.raw];
    try {
      const document = await documents.openVersion(file, { path, state }, { signal });
      const encoding = !document && (await detectFileEncoding(file, c.req.query('encoding')));
      const keepLineNumbers = c.req.query('lines') !== undefined;
      const text = encoding ? textOf(file, encoding, signal) : document?.text({ keepLineNumbers });
      if (!text) throw new HoldallError('unreadable', `${path} is neither text nor a document`);
      // Once the answer has begun, it can no longer be a refusal.
      const { value: start = '' } = await text.next();
      c.header('Content-Type', `text/${document ? 'markdown' : 'plain'}; charset=utf-8`);
      const release = () => text.return(undefined).finally(() => file.close());
      return c.body(streamOf(c, bytesOf(start, text), release));
    } catch (error) {
      await file.close();
      throw error;
    }
  });
  app.get('/api/workspace/pdf', (c) =>
    withDocument(c, 'office', async (document, { path }) => {
      const pdf = new Uint8Array(await document.pdf());
      c.header('Content-Disposition', disposition(pdfNameOf(nameOf(path))));
      return c.body(pdf, 200, { 'Content-Type': 'application/pdf' });
    }),
  );
  app.post('/api/pdf', ownerOnly, async (c) => {
    const { docx } = await jsonBody(c, z.object({ docx: z.string() }), MOST_DOCX_BYTES);
    const pdf = await documents.pdfOf(Buffer.from(docx, 'base64'), c.req.raw.signal);
    return c.body(new Uint8Array(pdf), 200, { 'Content-Type': 'application/pdf' });
  });
  app.get('/api/workspace/calculated', (c) =>
    withDocument(c, 'office', async (document, { path }) => {
      const bytes = officeKindOf(path) === 'workbook' && (await document.calculated());
      const id = c.req.query('version');
      if (!bytes)
        return c.redirect(id ? `/api/history/${encodeURIComponent(id)}` : fileUrl(path), 307);
      return c.body(new Uint8Array(bytes), 200, { 'Content-Type': 'application/octet-stream' });
    }),
  );
  app.get('/api/workspace/picture', (c) => {
    const { number, side, page } = parse(PictureQuery, c.req.query());
    return withDocument(c, undefined, async (document, { state }) => {
      const etag = `"${state.version}"`;
      const caching = { ETag: etag, 'Cache-Control': 'private, no-cache' };
      if (c.req.header('If-None-Match')?.includes(etag)) return c.body(null, 304, caching);
      const [drawn] =
        page && document.format === 'office' ? (await document.page(page)).pictures : [];
      const { bytes, mediaType } = drawn
        ? pictureOf(drawn.bytes)
        : await document.picture(page ?? number, side);
      await countPages(c, document);
      return c.body(new Uint8Array(bytes), 200, { ...caching, 'Content-Type': mediaType });
    });
  });
}

async function* bytesOf(start: string, rest: AsyncIterable<string>): AsyncGenerator<Buffer> {
  yield Buffer.from(start);
  for await (const piece of rest) yield Buffer.from(piece);
}

/** A scanner or a fax machine saves all its pages in one TIFF. */
async function countPages(c: Context, document: Document): Promise<void> {
  if (document.format !== 'image' || c.req.query('pages') === undefined) return;
  for await (const piece of document.draft()) {
    const mark = parseMark(piece.split('\n', 1)[0] ?? '');
    return c.header('Holdall-Pages', String(mark?.kind === 'page' ? mark.of : 1));
  }
}
