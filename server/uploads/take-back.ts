// Closing an unfinished chip takes back what it alone did (U10).
import type { AttachmentRef } from '#protocol/attachments';
import { hasCode } from '#protocol/errors';
import { ancestorsOf, isWithin, joinPath } from '#protocol/paths';
import { explain } from '../storage/disk';
import { USER } from '../workspace/authors';
import { chunksOf } from '../workspace/disk/transfer';
import { folderOf, type WorkspacePath } from '../workspace/path';
import type { UploadDeps } from './deps';
import type { Effect } from './effects';

interface Found {
  path: WorkspacePath;
  version: string;
}

/** `ids` are those of uploads and of dropped folders. It is safe to repeat after a failure. */
export async function takeBack(
  deps: UploadDeps,
  ids: string[],
  attached: AttachmentRef[],
): Promise<void> {
  const inUse = new Set(attached.flatMap(({ version, fileId }) => version ?? fileId ?? []));
  const loose: string[] = [];
  for (const id of ids) {
    const folder = await deps.droppedFolders.locate(id);
    if (folder) await new TakeBack(deps, inUse, folder).run([id]);
    else loose.push(id);
  }
  if (loose.length > 0) await new TakeBack(deps, inUse).run(loose);
}

class TakeBack {
  /** The dropped folder and all in it, by version. */
  readonly #inFolder = new Map<string, Found>();
  /** The versions, by path, of the files that nothing else has a part in. */
  readonly #ownFiles = new Map<WorkspacePath, string>();
  readonly #madeFolders = new Set<string>();
  readonly #undone: number[] = [];

  constructor(
    private readonly deps: UploadDeps,
    /** The versions and file ids that messages have attached. */
    private readonly inUse: Set<string>,
    private readonly folder?: Found,
  ) {}

  async run(ids: string[]): Promise<void> {
    const { trash, records } = this.deps;
    const versions = records.effects.withdraw(ids);
    await this.#readFolder().catch(unlessPassing);
    for (const version of versions) {
      await this.#undo(version, this.#inFolder.get(version)).catch(unlessPassing);
    }
    const own = this.#allOwn();
    for (const [path, version] of own) {
      // A folder goes as one item.
      if (!own.has(folderOf(path)))
        await trash.put(path, USER, 'deleted', version).catch(unlessPassing);
    }
    records.effects.forget(this.#undone);
  }

  async #readFolder(): Promise<void> {
    if (!this.folder) return;
    for await (const entry of this.deps.workspace.walk(this.folder.path)) {
      this.#inFolder.set(entry.version, entry);
    }
    this.#inFolder.set(this.folder.version, this.folder);
  }

  /** From the newest effect back, as far as the first whose upload still counts on it. */
  async #undo(version: string, seen?: Found): Promise<void> {
    const { records, index } = this.deps;
    let file = seen;
    const effects = records.effects.on(version);
    // After a crash, the upload that made a file may be recorded later than one that relies on it.
    const isWanted = effects.some(({ isWithdrawn }) => !isWithdrawn);
    for (const effect of effects) {
      if (!effect.isWithdrawn) return;
      const { row, fileId = '', renamedFrom, replaced, madeFolders = [] } = effect;
      this.#undone.push(row);
      for (const name of madeFolders) this.#madeFolders.add(name);
      file ??= await index.locate(fileId);
      if (file?.version !== version) continue;
      if (renamedFrom && file.path === effect.path) file = await this.#rename(file, renamedFrom);
      if (this.inUse.has(version) || this.inUse.has(fileId)) continue;
      if (effect.isNew && !isWanted) this.#ownFiles.set(file.path, version);
      if (replaced) return this.#putBack(file, replaced);
    }
  }

  async #rename(file: Found, to: WorkspacePath): Promise<Found> {
    const { workspace } = this.deps;
    const options = { redirect: workspace.hasStableNames, restoring: true };
    return (await workspace.move(file.path, to, USER, options).catch(unlessPassing)) ?? file;
  }

  async #putBack({ path, version }: Found, old: NonNullable<Effect['replaced']>): Promise<void> {
    const { workspace, trash, records } = this.deps;
    const kept = await trash.open(old.trashId);
    try {
      const content = chunksOf(kept, 0, (await kept.stat()).size);
      const restored = await workspace.write(path, content, USER, {
        version,
        onReplace: (folder, real) => trash.keep(folder, real, 'replaced'),
      });
      records.effects.carryOver(old.version, restored.version);
      await this.#undo(restored.version, restored);
    } finally {
      await kept.close();
    }
  }

  /** Adds the folders that it made and that hold nothing else. An attached one stays whole. */
  #allOwn(): Map<WorkspacePath, string> {
    const own = new Map(this.#ownFiles);
    const top = this.folder?.path ?? '';
    const made = new Set([...this.#madeFolders].map((name) => joinPath(top, name)));
    const entries = [...this.#inFolder.values()];
    const folders = entries.filter(({ path }) => made.has(path));
    for (const { path, version } of folders) {
      const effects = this.deps.records.effects.on(version);
      if (effects.every(({ isWithdrawn }) => isWithdrawn)) own.set(path, version);
    }
    for (const folder of folders.filter(({ version }) => this.inUse.has(version))) {
      for (const path of own.keys()) if (isWithin(path, folder.path)) own.delete(path);
    }
    for (const { path } of entries.filter(({ path }) => !own.has(path))) {
      for (const above of ancestorsOf(path)) own.delete(above);
    }
    return own;
  }
}

/** A cancel is repeated until it succeeds, so only a failure that may pass should fail it. */
function unlessPassing(error: unknown): undefined {
  if (hasCode(explain(error), 'disk-full', 'io-failed', 'internal')) throw error;
}
