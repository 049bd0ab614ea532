import { createHash } from 'node:crypto';
import { HoldallError } from '#protocol/errors';
import { readAt, type ReadableFile } from '../storage/durable';
import { chunksOf } from '../workspace/disk/transfer';
import { versionOf } from '../workspace/entries';
import type { WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { BlobStore } from './blob-store';
import { looksLike, type KnownFile, type RegularFile } from '../workspace/catalogue/file-state';

/** A file in the trash, by itself or inside a folder. */
export interface Held {
  state: RegularFile;
  deletedAt: number;
  open(): Promise<ReadableFile | undefined>;
}

/** The bytes of any version, from wherever they are: a copy, the workspace or the trash. */
export class VersionReader {
  constructor(
    private readonly blobs: BlobStore,
    private readonly workspace: Workspace,
    private readonly trash: { holding(path: WorkspacePath): Promise<Held[]> },
  ) {}

  async has(version: KnownFile): Promise<boolean> {
    if (this.blobs.has(version.state.hash)) return true;
    const file = await this.#openOriginal(version);
    await file?.close();
    return !!file;
  }

  /** The caller closes it. */
  async open(version: KnownFile): Promise<ReadableFile> {
    const { hash } = version.state;
    const file = (hash && (await this.blobs.open(hash))) || (await this.#openOriginal(version));
    if (!file) throw new HoldallError('not-found', 'No copy of that version is kept');
    return file;
  }

  /** Fails at the end if the bytes are not the version's, so a wrong file is never kept. */
  async *read(version: KnownFile): AsyncGenerator<Buffer> {
    const { hash, size } = version.state;
    const file = await this.open(version);
    const check = createHash('sha256');
    let length = 0;
    try {
      for await (const chunk of chunksOf(file, 0, size)) {
        check.update(chunk);
        length += chunk.length;
        yield chunk;
      }
    } finally {
      await file.close();
    }
    if (length !== size || (hash && check.digest('hex') !== hash)) {
      throw new HoldallError('hash-mismatch', 'The copy of its earlier content is damaged');
    }
  }

  async verify(version: KnownFile): Promise<void> {
    for await (const chunk of this.read(version)) void chunk;
  }

  async start(version: KnownFile, length: number): Promise<Buffer> {
    const file = await this.open(version);
    return readAt(file, 0, Math.min(length, version.state.size)).finally(() => file.close());
  }

  async #openOriginal({ path, state }: KnownFile): Promise<ReadableFile | undefined> {
    const present = await this.workspace.open(path).catch(() => undefined);
    if (present && versionOf(await present.stat()) === state.version) return present;
    await present?.close();
    const held = await this.trash.holding(path);
    const found =
      held.find((file) => file.state.version === state.version) ??
      held.find((file) => looksLike(file.state, state));
    return found?.open();
  }
}
