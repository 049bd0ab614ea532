// Markdown that leaves the app takes its pictures along, as a file of its own or as Word or PDF.
import { fileUrl } from '#protocol/paths';
import { pictureUrl } from '#protocol/pictures';
import { request } from '$lib/session/api';
import { handOver } from '$lib/ui/hand-over';
import { below, linkTarget } from '$lib/ui/markdown/links';
import { CLOSED_DIAGRAM, rewrite } from '$lib/ui/markdown/tokens';
import { toast } from '$lib/ui/toasts.svelte';
import { imageUrl, versionAt } from '../history/server';
import { dataUrlOf } from '../viewer/page/page-files';
import { isConverted, isPicture, mediaOf } from './media';

export type Format = 'md' | 'docx' | 'pdf';

export interface Writing {
  title: string;
  /** The folder of its project. No picture is taken from outside it (S5). */
  top?: string;
  parts: Part[];
}

export interface Part {
  text: string;
  /** Where relative paths start. */
  folder?: string;
  /** Pictures are taken as they were at this time. */
  asOf?: number;
}

/** In CSS pixels, within the margins of A4 and of Letter. */
const PAGE = { width: 600, height: 820 };
const SHARPNESS = 2.5;

/** One that cannot be had stays a path, and the user is told. No other file goes along unseen. */
function withPictures({ text, folder, asOf }: Part, top: string): Promise<string> {
  return rewrite(text, async (token) => {
    const target = token.type === 'image' && linkTarget(token.href, folder);
    if (!target || target.kind !== 'workspace' || !isPicture(target.path)) return undefined;
    try {
      return `![${token.text}](${await embedded(below(top, target.path), asOf)})`;
    } catch (error) {
      toast.error(error, { detail: `The picture ${target.path} is left out.` });
    }
  });
}

export async function saveAs(format: Format, { title, top = '', parts }: Writing): Promise<void> {
  const markdown = (await Promise.all(parts.map((part) => withPictures(part, top)))).join('\n\n');
  if (format === 'md') return handOver(`${title}.md`, `${markdown}\n`);
  const { markdownDocx, Packer } = await import('markdown-docx');
  const document = await markdownDocx(await forWord(markdown), {
    breaks: true,
    imageAdapter: async ({ href }) => (href.startsWith('data:') ? fitted(href) : null),
    theme: { collapseEmptyLines: true, heading1: '000000', heading2: '000000', heading3: '000000' },
    document: { title, creator: '', lastModifiedBy: '' },
  });
  if (format === 'docx') return handOver(`${title}.docx`, await Packer.toBlob(document));
  toast.show('Making the PDF…');
  const body = { docx: await Packer.toBase64String(document) };
  return handOver(`${title}.pdf`, await (await request('/api/pdf', { body })).blob());
}

/** The library reads maths by rules of its own, draws no diagrams and knows no workspace. */
function forWord(markdown: string): Promise<string> {
  const withoutMaths = (text: string): string => text.replace(/(?<!\\)\$/g, '\\$&');
  return rewrite(markdown, async (token) => {
    if (token.type === 'text' && !token.tokens) return withoutMaths(token.raw);
    if (token.type === 'maths') {
      // A bar would end a table's cell.
      const tex = token.tex.replaceAll('\\|', '\\Vert{}').replaceAll('|', '\\vert{}');
      return token.isDisplay ? `\n\n$$\n${token.tex}\n$$\n\n` : `$${tex}$`;
    }
    if (token.type === 'link')
      return linkTarget(token.href)?.kind === 'web' ? undefined : withoutMaths(token.text);
    if (token.type !== 'code' || !CLOSED_DIAGRAM.test(token.raw)) return undefined;
    const { draw } = await import('$lib/ui/markdown/diagrams');
    // One that cannot be drawn stays as its source, as in the chat.
    const drawing = await draw(token.text, false).catch(() => undefined);
    return drawing && `![Diagram](<${drawing.url}>)\n`;
  });
}

async function embedded(path: string, asOf?: number): Promise<string> {
  const then = asOf && (await versionAt(path, asOf));
  const now = isConverted(path) ? pictureUrl(path) : fileUrl(path);
  const blob = await (await request(then ? imageUrl(path, then.id) : now)).blob();
  const type = isConverted(path) ? blob.type : (mediaOf(path)?.type ?? 'image/svg+xml');
  return dataUrlOf(new Blob([blob], { type }));
}

/** Word takes few formats, and would let a large picture run off the page. */
async function fitted(
  src: string,
): Promise<{ type: 'png' | 'jpg'; data: ArrayBuffer; width: number; height: number } | null> {
  const image = Object.assign(new Image(), { src });
  await image.decode().catch(() => undefined);
  if (image.naturalWidth === 0) return null;
  const scale = Math.min(1, PAGE.width / image.width, PAGE.height / image.height);
  const [width, height] = [image.width * scale, image.height * scale];
  const canvas = new OffscreenCanvas(Math.ceil(width * SHARPNESS), Math.ceil(height * SHARPNESS));
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height);
  const isPhoto = src.startsWith('data:image/jpeg');
  const blob = await canvas.convertToBlob({ type: isPhoto ? 'image/jpeg' : 'image/png' });
  return { type: isPhoto ? 'jpg' : 'png', data: await blob.arrayBuffer(), width, height };
}
