import { create as disposition } from 'content-disposition';
import { Hono, type Context } from 'hono';
import { compress } from 'hono/compress';
import * as z from 'zod/mini';
import { parseMark } from '#protocol/document-marks';
import { HoldallError } from '#protocol/errors';
import { officeKindOf, pdfNameOf } from '#protocol/office-files';
import { fileUrl, nameOf } from '#protocol/paths';
import { parse } from '#protocol/schema';
import type { Document } from '../../documents/document';
import { textOf } from '../../documents/text-file';
import { withFile } from '../../tools/built-in/locate';
import { versionOf } from '../../workspace/entries';
import { detectFileEncoding } from '../../workspace/text/text-encoding';
import type { TransportDeps } from '../deps';
import type { HttpEnv } from '../guards';
import { streamOf } from './files-response';
import { pathInQuery } from './workspace';

const whole = (most: number) => z.coerce.number().check(z.multipleOf(1), z.gte(1), z.lte(most));
const PictureQuery = z.object({
  number: z._default(whole(1e6), 1),
  side: z._default(whole(4096), 1568),
});

/** Files in a form that a browser can show. */
export function previewRoutes({
  workspace,
  documents,
}: Pick<TransportDeps, 'workspace' | 'documents'>): Hono<HttpEnv> {
  async function withOfficeFile(
    c: Context,
    respond: (document: Document, path: string) => Promise<Response>,
  ): Promise<Response> {
    const [path, { signal }] = [pathInQuery(c), c.req.raw];
    return withFile(workspace.open(path), async (file) =>
      respond((await documents.open(file, path, { signal, format: 'office' }))!, path),
    );
  }

  return new Hono<HttpEnv>()
    .get('/api/workspace/document', compress(), async (c) => {
      const [path, { signal }] = [pathInQuery(c), c.req.raw];
      const file = await workspace.open(path);
      try {
        const document = await documents.open(file, path, { signal });
        const encoding = !document && (await detectFileEncoding(file, c.req.query('encoding')));
        const text = encoding ? textOf(file, encoding, signal) : document?.text();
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
    })
    .get('/api/workspace/pdf', (c) =>
      withOfficeFile(c, async (document, path) => {
        const pdf = new Uint8Array(await document.pdf());
        c.header('Content-Disposition', disposition(pdfNameOf(nameOf(path))));
        return c.body(pdf, 200, { 'Content-Type': 'application/pdf' });
      }),
    )
    .get('/api/workspace/calculated', (c) =>
      withOfficeFile(c, async (document, path) => {
        const bytes = officeKindOf(path) === 'workbook' && (await document.calculated());
        if (!bytes) return c.redirect(fileUrl(path), 307);
        return c.body(new Uint8Array(bytes), 200, { 'Content-Type': 'application/octet-stream' });
      }),
    )
    .get('/api/workspace/picture', async (c) => {
      const { number, side } = parse(PictureQuery, c.req.query());
      const path = pathInQuery(c);
      const file = await workspace.open(path);
      try {
        const etag = `"${versionOf(await file.stat())}"`;
        const caching = { ETag: etag, 'Cache-Control': 'private, no-cache' };
        if (c.req.header('If-None-Match')?.includes(etag)) return c.body(null, 304, caching);
        const document = await documents.open(file, path, { signal: c.req.raw.signal });
        if (!document) throw new HoldallError('unreadable', `${path} holds no picture`);
        const { bytes, mediaType } = await document.picture(number, side);
        await countPages(c, document);
        return c.body(new Uint8Array(bytes), 200, { ...caching, 'Content-Type': mediaType });
      } finally {
        await file.close();
      }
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
