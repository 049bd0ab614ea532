import * as z from 'zod/mini';
import { Id, PathText } from './schema';

/** A file as an upload left it. The id follows the file through renames. */
export const StoredFile = z.object({
  fileId: Id,
  path: PathText,
  size: z.number(),
  /** `sha256:HEX` of the whole content. */
  hash: z.string(),
});
export type StoredFile = z.infer<typeof StoredFile>;

/**
 * What a message carries (C2). An upload is known by its id. A folder, or a file picked from the
 * tree, is known by its version, which a rename leaves as it is. The path is the last resort.
 */
export const AttachmentRef = z.object({
  path: PathText,
  fileId: z.optional(Id),
  hash: z.optional(z.string().check(z.maxLength(80))),
  version: z.optional(z.string().check(z.maxLength(200))),
});
export type AttachmentRef = z.infer<typeof AttachmentRef>;

export function refOf({ path, fileId, hash, version }: AttachmentRef): AttachmentRef {
  return { path, fileId, hash, version };
}

/** A reference as the server finds it now. `hash` stays that of the content attached. */
export interface Attachment extends AttachmentRef {
  name: string;
  kind: 'file' | 'folder';
  size: number;
  mediaType: string;
  state: 'intact' | 'changed' | 'missing';
  /** The path it was attached under, where that is no longer its path. */
  renamedFrom?: string;
}
