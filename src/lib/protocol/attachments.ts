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
 * What a message carries (C2). A folder, or a file picked from the tree, is known by
 * its path alone until the server takes the message.
 */
export const AttachmentRef = z.object({
  path: PathText,
  fileId: z.optional(Id),
  hash: z.optional(z.string().check(z.maxLength(80))),
});
export type AttachmentRef = z.infer<typeof AttachmentRef>;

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
