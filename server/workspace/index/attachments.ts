import mime from 'mime';
import type { Attachment, AttachmentRef } from '#protocol/attachments';
import { nameOf } from '#protocol/paths';
import type { HashIndex } from './hash-index';
import type { IndexedFile } from './hash-index-table';
import { parsePath } from '../path';
import type { WorkspaceReader } from '../reader';

/** Finds what a message refers to, wherever it is by now (C2). */
export class Attachments {
  constructor(
    private readonly workspace: WorkspaceReader,
    private readonly index: HashIndex,
  ) {}

  /** What is gone is an attachment too, in the state `missing`. */
  async resolve(ref: AttachmentRef): Promise<Attachment> {
    const followed = ref.fileId ? await this.index.locate(ref.fileId) : undefined;
    if (followed) return describeFile(ref, followed);

    const entry = (await this.workspace.find(parsePath(ref.path)).catch(() => undefined))?.entry;
    if (entry?.kind === 'folder' && !ref.hash) {
      return { ...describe(ref, entry.path), kind: 'folder', mediaType: 'inode/directory' };
    }
    const file = entry?.kind === 'file' ? await this.index.current(entry) : undefined;
    // Other content under the name of a deleted file is another file, not an edit.
    const isStranger = ref.fileId && file?.hash !== ref.hash;
    if (file && !isStranger) return describeFile(ref, file);
    return { ...describe(ref, ref.path), state: 'missing' };
  }
}

function describeFile(ref: AttachmentRef, { fileId, path, size, hash }: IndexedFile): Attachment {
  const attached = ref.hash ?? hash;
  const state = attached === hash ? 'intact' : 'changed';
  return { ...describe(ref, path), fileId, size, hash: attached, state };
}

function describe({ fileId, hash, path: attachedAs }: AttachmentRef, path: string): Attachment {
  return {
    fileId,
    hash,
    path,
    name: nameOf(path),
    kind: 'file',
    size: 0,
    mediaType: mime.getType(path) ?? 'application/octet-stream',
    state: 'intact',
    renamedFrom: path === attachedAs ? undefined : attachedAs,
  };
}
