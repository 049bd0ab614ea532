import { extensionOf } from '#protocol/extensions';
import { MiB } from '#protocol/limits';

/** Larger media are streamed, and stay on the device only if they are kept. */
export const MOST_REMEMBERED_BYTES = 16 * MiB;

/** What is shown from its bytes and can run no script. SVG can, so it is read as text (S4). */
const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.avif': 'image/avif',
  '.heic': 'image/heic',
  '.heif': 'image/heif',
  '.tif': 'image/tiff',
  '.tiff': 'image/tiff',
  '.bmp': 'image/bmp',
  '.ico': 'image/x-icon',
  '.pdf': 'application/pdf',
  '.mp3': 'audio/mpeg',
  '.m4a': 'audio/mp4',
  '.aac': 'audio/aac',
  '.wav': 'audio/wav',
  '.ogg': 'audio/ogg',
  '.oga': 'audio/ogg',
  '.opus': 'audio/ogg',
  '.flac': 'audio/flac',
  '.mp4': 'video/mp4',
  '.m4v': 'video/mp4',
  '.mov': 'video/mp4',
  '.webm': 'video/webm',
  '.mkv': 'video/webm',
  '.ogv': 'video/ogg',
};

export type MediaKind = 'image' | 'pdf' | 'audio' | 'video';

export function mediaOf(path: string): { kind: MediaKind; type: string } | undefined {
  const type = MEDIA_TYPES[extensionOf(path)];
  if (!type) return undefined;
  return { kind: type === 'application/pdf' ? 'pdf' : (type.split('/')[0] as MediaKind), type };
}

export function isPicture(path: string): boolean {
  return mediaOf(path)?.kind === 'image' || extensionOf(path) === '.svg';
}

/** Few browsers show these, so the server makes a JPEG or a PNG of them. */
export function isConverted(path: string): boolean {
  return /^image\/(hei[cf]|tiff)$/.test(mediaOf(path)?.type ?? '');
}
