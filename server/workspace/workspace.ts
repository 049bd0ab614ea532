import { join } from 'node:path';
import pLimit from 'p-limit';
import { Emitter } from '#protocol/emitter';
import { HoldallError } from '#protocol/errors';
import { extensionOf } from '#protocol/extensions';
import type { Entry } from '#protocol/files';
import { assertValidName, nameKey } from '#protocol/names';
import { isWithin, nameOf } from '#protocol/paths';
import { BackgroundJobs } from '../storage/background-jobs';
import { ignoring } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { adoptFiles, type Adopted, type Adoptee } from './adoption';
import type { Author, CommandOptions } from './authors';
import { entryOf, type WorkspaceEntry } from './entries';
import type { Anchor } from './disk/confinement';
import { Folder } from './disk/folder';
import { folderOf, nameTaken, notFound, ROOT, type WorkspacePath } from './path';
import { failingAt, WorkspaceReader } from './reader';
import { relocate, type ByteSource } from './disk/transfer';
import type { Watch } from './watch/watcher';
import { writeFile, type WriteOptions } from './writing';

export type { Author } from './authors';
export type { WorkspaceEntry } from './entries';

export interface Move {
  from: WorkspacePath;
  to: WorkspacePath;
}

const LOOK_FOR_DISK_MS = 1000;

/** The files that the user and the agent share. Every change is atomic, synced and attributed. */
export class Workspace extends WorkspaceReader {
  /** Paths that this class may have altered. Changes made by other means are the watcher's. */
  readonly touched = new Emitter<WorkspacePath[]>();

  readonly #changes = pLimit(1);
  /** An undo has its paths to itself, so other changes need not queue behind its many. */
  readonly #undoChanges = pLimit(1);
  readonly #scratch: string;
  readonly #jobs: BackgroundJobs;

  constructor(
    private readonly core: CoreDeps,
    watch?: Watch,
  ) {
    super(core, watch);
    this.#jobs = new BackgroundJobs(core.log);
    this.#scratch = join(core.layout.state, 'writes');
    void this.#jobs.run('remove unfinished writes', () => this.#discardPartials());
    if (!core.layout.isWorkspaceChosen) return;
    // No watch tells of a disk that is connected.
    this.#jobs.every(LOOK_FOR_DISK_MS, 'look for the workspace', () => this.root.exists());
    this.rootFolder.changed.on(() => {
      this.watcher?.startOver();
      core.notices.emit({ topic: 'settings' });
    });
  }

  /** Creates or replaces a file, with the folders above it. */
  async write(
    path: WorkspacePath,
    content: ByteSource,
    author: Author,
    options: WriteOptions = {},
  ): Promise<WorkspaceEntry> {
    return writeFile(this, this.#scratch, path, content, author, options).catch(failingAt(path));
  }

  /** Makes the folders above it too. With `exclusive`, a folder that is there already is refused. */
  async makeFolder(
    path: WorkspacePath,
    author: Author,
    {
      exclusive,
      restoring,
      within,
    }: { exclusive?: boolean; restoring?: boolean; within?: Anchor } = {},
  ): Promise<WorkspaceEntry> {
    const existing = await this.stat(path);
    if (existing && (exclusive || existing.kind !== 'folder')) throw nameTaken(path);
    if (existing) return existing;
    const real = await this.root.resolve(path);
    if (!restoring) await this.assertNewName(real, 'folder');
    const make = async (folder: Folder, name: string): Promise<WorkspaceEntry> => {
      await folder.disk.mkdir(folder.at(name)).catch(exclusive ? undefined : ignoring('EEXIST'));
      await folder.sync();
      return entryOf(path, await (await folder.enter(name)).use((made) => made.stat()));
    };
    return this.change(author, [real], () =>
      this.root.atName(real, make, { create: true, within }),
    ).catch(failingAt(path));
  }

  /** Never replaces. With `redirect`, the old name leads to the new until it is reused (U6). */
  async move(
    from: WorkspacePath,
    to: WorkspacePath,
    author: Author,
    { redirect = false, restoring = false } = {},
  ): Promise<WorkspaceEntry> {
    const { entry, source, target } = await this.checkMove(from, to, { restoring });
    if (source === target) return entry;
    const rename = async (origin: Folder, name: string, into: Folder): Promise<void> => {
      const taken = await into.lstat(nameOf(target));
      // Where names ignore case, a change of case finds the file itself in the way.
      const respelled = nameKey(source) === nameKey(target) && taken;
      const listed = respelled && (await into.children()).some((c) => c.name === nameOf(target));
      const itself = respelled && !listed && taken.ino === (await origin.lstat(name))?.ino;
      if (taken && !itself) throw nameTaken(to);
      await relocate(origin, name, into, nameOf(target));
    };
    await this.change(author, [source, target], () =>
      this.root.atName(source, (origin, name) =>
        this.root.atName(target, (into) => rename(origin, name, into), { create: true }),
      ),
    ).catch(failingAt(from));
    const { entries } = this.catalogue;
    const id = redirect && (entries.get(target) ?? entries.get(source))?.id;
    if (id) entries.addOldName(from, id);
    return (await this.describe(to)) ?? { ...entry, path: to, name: nameOf(to) };
  }

  /** Refuses what `move` would refuse, but for a taken name. Gives both ends without links. */
  async checkMove(
    from: WorkspacePath,
    to: WorkspacePath,
    { restoring = false } = {},
  ): Promise<{ entry: WorkspaceEntry; source: WorkspacePath; target: WorkspacePath }> {
    const entry = await this.describe(from);
    if (!entry) throw notFound(from);
    const source = await this.root.resolveFolderOf(from);
    const target = await this.root.resolveFolderOf(to).catch(failingAt(to));
    if (source !== target && isWithin(target, source)) {
      throw new HoldallError('move-into-itself', `${from} cannot be moved into itself`);
    }
    if (restoring) return { entry, source, target };
    await this.#assertNewFolders(folderOf(target));
    if (nameOf(from) !== nameOf(to)) assertValidName(nameOf(to));
    if (entry.kind === 'file' && extensionOf(from) !== extensionOf(to)) {
      this.core.extensions().assertAllowed(to);
    }
    return { entry, source, target };
  }

  /**
   * Hard-links staged files into a folder, or copies them to another mount, and syncs it once.
   * The folder is made if it is missing. The sources stay. Each file succeeds or fails by itself.
   */
  async adopt(
    folder: WorkspacePath,
    files: Adoptee[],
    author: Author,
    within?: Anchor,
  ): Promise<Adopted[]> {
    return adoptFiles(this, folder, files, author, within).catch(failingAt(folder));
  }

  /** Wraps a command, so that what it does to the workspace is known to be `author`'s work. */
  async whileCommandRuns<T>(
    author: Author,
    work: () => Promise<T>,
    options: CommandOptions = {},
  ): Promise<T> {
    // It would write into the empty folder that an unmounted disk leaves.
    await this.rootFolder.assertThere();
    return this.catalogue.observer.command(author, work, options);
  }

  /**
   * Every alteration goes through here, one at a time, so none can slip between another's check
   * and its rename. `paths` hold no links.
   */
  async change<T>(
    author: Author,
    paths: WorkspacePath[],
    work: () => Promise<T>,
    { willBeNoted = false } = {},
  ): Promise<T> {
    const { catalogue } = this;
    this.core.beforeWrite();
    const alter = (): Promise<T> => this.#changes(work);
    try {
      // An undo is recorded as one change, around all of its own. It lets earlier uploads land.
      if (author.kind === 'undo')
        return await this.#changes(() => undefined).then(() => this.#undoChanges(work));
      if (author.kind === 'upload' && willBeNoted) return await catalogue.receive(paths, alter);
      return await catalogue.change(author, paths, alter);
    } finally {
      this.touched.emit(paths);
    }
  }

  /** Applies the name rules and the extension policy (U9) to what creating `path` would add. */
  async assertNewName(path: WorkspacePath, kind: Entry['kind']): Promise<void> {
    assertValidName(nameOf(path));
    if (kind === 'file') this.core.extensions().assertAllowed(path);
    await this.#assertNewFolders(folderOf(path));
  }

  async close(): Promise<void> {
    await Promise.all([this.#jobs.close(), this.catalogue.close()]);
    await this.watcher?.close();
  }

  /** Removes what a crash left of unfinished writes. */
  async #discardPartials(): Promise<void> {
    const scratch = await Folder.open(this.root.disk, this.#scratch).catch(ignoring('ENOENT'));
    await scratch?.use((folder) => folder.children());
  }

  async #assertNewFolders(path: WorkspacePath): Promise<void> {
    const existing = path === ROOT ? undefined : await this.stat(path);
    if (existing && existing.kind !== 'folder') {
      throw new HoldallError('not-a-folder', `${path} is not a folder`);
    }
    if (!existing && path !== ROOT) await this.assertNewName(path, 'folder');
  }
}
