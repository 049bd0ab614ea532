import mime from 'mime';
import type { Attachment, AttachmentRef } from '#protocol/attachments';
import { nameOf } from '#protocol/paths';
import { mapConcurrently } from '../../storage/concurrency';
import type { WorkspaceEntry } from '../entries';
import type { HashIndex, IndexedFile } from './hash-index';
import { parsePath } from '../path';
import type { WorkspaceReader } from '../reader';

const RESOLVED_AT_ONCE = 16;

/** Finds what a message refers to, wherever it is by now (C2). */
export class Attachments {
  constructor(
    private readonly workspace: WorkspaceReader,
    private readonly index: HashIndex,
  ) {}

  /** What is gone is an attachment too, in the state `missing`. */
  async resolve(ref: AttachmentRef | Attachment): Promise<Attachment> {
    const followed = ref.fileId ? await this.index.locate(ref.fileId) : undefined;
    if (followed) return describeFile(ref, followed);

    const entry = await this.#entryOf(ref);
    if (entry?.kind === 'folder' && !ref.hash) return describeFolder(ref, entry);
    const file = entry?.kind === 'file' ? await this.index.current(entry) : undefined;
    // Other content under the name of a deleted file is another file, not an edit.
    const isStranger = ref.fileId && file?.hash !== ref.hash;
    if (file && !isStranger) return describeFile(ref, file);
    return { ...describe(ref, ref.path), state: 'missing' };
  }

  /** A few at a time, as thousands at once would use up the server's file handles. */
  resolveAll(refs: AttachmentRef[]): Promise<Attachment[]> {
    return mapConcurrently(refs, RESOLVED_AT_ONCE, (ref) => this.resolve(ref));
  }

  async #entryOf(ref: AttachmentRef | Attachment): Promise<WorkspaceEntry | undefined> {
    const path = parsePath(ref.path);
    // A search is slow, so it is not made for each file of a large message, or before every run.
    const wasLost = 'state' in ref && ref.state !== 'intact';
    const version = ref.fileId || wasLost ? undefined : ref.version;
    const itself = version && (await this.workspace.follow(path, version));
    return itself || (await this.workspace.find(path).catch(() => undefined))?.entry;
  }
}

function describeFile(ref: AttachmentRef, file: IndexedFile): Attachment {
  const { fileId, path, size, hash, version } = file;
  const attached = ref.hash ?? hash;
  const state = attached === hash ? 'intact' : 'changed';
  return { ...describe(ref, path), fileId, size, hash: attached, version, state };
}

/** Under another version it is a new folder of that name, or a copy, as after a restored backup. */
function describeFolder(ref: AttachmentRef, { path, version }: WorkspaceEntry): Attachment {
  const attached = ref.version ?? version;
  return {
    ...describe(ref, path),
    kind: 'folder',
    mediaType: 'inode/directory',
    version: attached,
    state: attached === version ? 'intact' : 'changed',
  };
}

function describe(ref: AttachmentRef, path: string): Attachment {
  const { fileId, hash, version, path: attachedAs } = ref;
  return {
    fileId,
    hash,
    version,
    path,
    name: nameOf(path),
    kind: 'file',
    size: 0,
    mediaType: mime.getType(path) ?? 'application/octet-stream',
    state: 'intact',
    renamedFrom: path === attachedAs ? undefined : attachedAs,
  };
}
