// What the viewer needs from the server besides a file's bytes, or the start of its text.
import { extensionOf } from '#protocol/extensions';
import { isDocument, officeKindOf } from '#protocol/office-files';
import { request } from '$lib/session/api';
import type { CachedFile, Preview, TextPreview } from '$lib/store/workspace-records';
import { isConverted, MOST_REMEMBERED_BYTES } from './media';
import { pictureUrl } from '#protocol/pictures';
import { workspaceUrl } from './server';

type Known = Pick<CachedFile, 'text' | 'preview'> & { size?: number };

/** Of these, the start alone is of little use. */
const READ_WHOLE = /^\.(csv|tsv|html?)$/;
const MOST_CHARS = { markdown: 32e6, text: 16e6 };

export const CONVERTED_PIXELS = 4096;

export function lacksPreview(path: string, { text, preview }: Known): boolean {
  const isCut = !!text?.truncated && READ_WHOLE.test(extensionOf(path));
  return !preview && (isCut || isDocument(path) || isConverted(path));
}

export async function fetchPreview(path: string, file: Known): Promise<Preview> {
  if (isConverted(path)) {
    const response = await request(`${pictureUrl(path, { side: CONVERTED_PIXELS })}&pages`);
    const pages = Number(response.headers.get('holdall-pages') ?? 1);
    return { kind: 'picture', bytes: await response.arrayBuffer(), pages };
  }
  const encoding = file.text?.chosenEncoding;
  const choice = encoding ? `&encoding=${encodeURIComponent(encoding)}` : '';
  const preview = await fetchAllText(workspaceUrl('document', path) + choice);
  if (!officeKindOf(path) || (file.size ?? 0) > MOST_REMEMBERED_BYTES) return preview;
  // Without the bytes there is still the text to show.
  const drawable = request(workspaceUrl('calculated', path)).then((reply) => reply.arrayBuffer());
  return { ...preview, bytes: await drawable.catch(() => undefined) };
}

export async function fetchAllText(url: string): Promise<TextPreview> {
  const { headers, body } = await request(url);
  const kind = headers.get('content-type')?.startsWith('text/markdown') ? 'markdown' : 'text';
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  let content = '';
  while (content.length <= MOST_CHARS[kind]) {
    const { done, value } = await reader.read();
    if (done) return { kind, content, truncated: false };
    content += value;
  }
  await reader.cancel();
  return { kind, content: content.slice(0, content.lastIndexOf('\n') + 1), truncated: true };
}
