import { hasCode } from '#protocol/errors';
import { SerialByKey } from '../storage/concurrency';
import type { Hashed, HashIndex, IndexedFile } from '../workspace/index/hash-index';
import { folderOf, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import { UPLOAD } from './destination';
import type { Effects } from './effects';
import type { Intent } from './records';

export function mayHaveDuplicate({ content, isLoose }: Intent): boolean {
  return content.size > 0 && !!isLoose;
}

export type Duplicate = IndexedFile & { renamedFrom?: WorkspacePath };

/** Keeps each `temp/` to one file per content (U6), and never looks in another (S5). */
export class Duplicates {
  readonly #byContent = new SerialByKey();

  constructor(
    private readonly workspace: Workspace,
    private readonly index: HashIndex,
    private readonly effects: Effects,
  ) {}

  /**
   * The file that stands in for this upload, under the upload's name where it may take that.
   * @param justRead A file that was read through and synced for this upload already.
   */
  find(id: string, wish: Intent, justRead?: Hashed): Promise<Duplicate | undefined> {
    // Else one upload could rename the file from under another, which would then land a copy.
    return this.#byContent.run([wish.content.hash], () => this.#find(id, wish, justRead));
  }

  async #find(
    id: string,
    { path, content }: Intent,
    justRead?: Hashed,
  ): Promise<Duplicate | undefined> {
    const candidates = this.index.looseWith(folderOf(path), content.hash);
    candidates.sort((a, b) => Number(b === path) - Number(a === path));
    for (const candidate of candidates) {
      // The client deletes its copy on our word, so the index's word is not enough.
      const entry = justRead && (await this.workspace.stat(candidate));
      const isAsRead = entry?.version === justRead?.version;
      const hashed = (isAsRead && justRead) || (await this.index.hash(candidate, { sync: true }));
      const file = hashed && this.index.note(candidate, hashed);
      const duplicate = file?.hash === content.hash && (await this.#rename(id, file, path));
      if (duplicate) return duplicate;
    }
  }

  /** Gives nothing if the file has been changed, moved or deleted since it was hashed. */
  async #rename(
    uploadId: string,
    file: IndexedFile,
    to: WorkspacePath,
  ): Promise<Duplicate | undefined> {
    const from = file.path;
    if (from !== to && !this.workspace.hasStableNames) {
      const effect = { path: to, fileId: file.fileId, renamedFrom: from };
      this.effects.note({ uploadId }, file.version, effect);
      try {
        const { path, version } = await this.workspace.move(from, to, UPLOAD, { redirect: true });
        return version === file.version ? { ...file, path, renamedFrom: from } : undefined;
      } catch (error) {
        if (hasCode(error, 'not-found')) return undefined;
        if (!hasCode(error, 'name-taken')) throw error;
      }
    }
    await this.workspace.root.inFolder(await this.workspace.root.resolve(folderOf(to)), (f) =>
      f.sync(),
    );
    return file;
  }
}
