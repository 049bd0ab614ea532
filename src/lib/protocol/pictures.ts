import { extensionOf } from './extensions';
import { officeKindOf } from './office-files';

export interface PictureChoice {
  /** A page of a picture, or what a document's text marks as `[Picture number]`. */
  number?: number;
  /** The longest side, in pixels. */
  side?: number;
  /** Keeps the page's own image cache from serving an earlier one. */
  version?: string | null;
  /** Of a version in the history, in place of the file as it is. */
  id?: string;
}

const THUMBNAIL_PIXELS = 108;

/** Where the server gives it as a PNG or a JPEG, upright. */
export function pictureUrl(path: string, choice: PictureChoice = {}): string {
  const { number = 1, side = 1568, version, id } = choice;
  const query = `number=${number}&side=${side}&v=${encodeURIComponent(version ?? '')}`;
  const file = id ? `version=${id}` : `path=${encodeURIComponent(path)}`;
  return `/api/workspace/picture?${file}&${query}`;
}

/** Nothing for a file that is no picture. */
export function thumbnailUrl(path: string, version?: string): string | undefined {
  const isPicture = /^\.(jpe?g|png|gif|webp|avif|bmp|tiff?|hei[cf])$/.test(extensionOf(path));
  return isPicture ? pictureUrl(path, { side: THUMBNAIL_PIXELS, version }) : undefined;
}

/** The same for a picture, and the first page of a PDF or an Office file, which takes seconds. */
export function coverUrl(path: string, version?: string): string | undefined {
  const url = pictureUrl(path, { side: THUMBNAIL_PIXELS, version });
  if (officeKindOf(path)) return `${url}&page=1`;
  return extensionOf(path) === '.pdf' ? url : thumbnailUrl(path, version);
}
