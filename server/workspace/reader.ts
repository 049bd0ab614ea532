import type { FileHandle } from 'node:fs/promises';
import { hasCode, HoldallError } from '#protocol/errors';
import type { Found, SearchResult } from '#protocol/files';
import { nameKey } from '#protocol/names';
import { errnoOf, explain, ignoring } from '../storage/disk';
import type { CoreDeps } from '../storage/core-deps';
import { mapConcurrently } from '../storage/concurrency';
import { Catalogue } from './catalogue/catalogue';
import { Confinement, ifUnreadable } from './disk/confinement';
import { RootFolder } from './disk/root-folder';
import { entryOf, type WorkspaceEntry } from './entries';
import { childOf, namesOf, notFound, outsideWorkspace, ROOT, type WorkspacePath } from './path';
import { Watcher, type Watch } from './watch/watcher';

/** For something that keeps moving while it is looked for. */
const MOST_FOLLOWS = 3;

export interface FoundEntry extends Found {
  entry: WorkspaceEntry;
}

/** For `.catch`: gives a system error its code, and names the path where that helps. */
export function failingAt(path: string): (error: unknown) => never {
  return (error) => {
    throw errnoOf(error) === 'ENOENT' ? notFound(path) : explain(error);
  };
}

/** The reading half of the workspace. Links are followed as long as they stay inside it. */
export class WorkspaceReader {
  readonly rootFolder: RootFolder;
  readonly root: Confinement;
  readonly watcher?: Watcher;
  readonly catalogue: Catalogue;
  #nameHolds = 0;

  constructor(core: CoreDeps, watch?: Watch) {
    this.rootFolder = new RootFolder(core);
    this.root = new Confinement(core.disk, core.layout.workspace, this.rootFolder);
    this.watcher = watch && new Watcher(this.root, core.log, watch);
    this.catalogue = new Catalogue(core, this.root, this.watcher);
  }

  get hasStableNames(): boolean {
    return this.#nameHolds > 0;
  }

  /** Until `work` ends, the server renames no file of its own accord (U6). */
  withStableNames<T>(work: () => Promise<T>): Promise<T> {
    this.#nameHolds++;
    return work().finally(() => this.#nameHolds--);
  }

  /** What `path` leads to. A link that leads outside is an error. */
  async stat(path: WorkspacePath): Promise<WorkspaceEntry | undefined> {
    const real = await this.root.resolve(path).catch(failingAt(path));
    const stats = await (
      real === ROOT
        ? this.root.inFolder(ROOT, (folder) => folder.stat())
        : this.root.atName(real, (folder, name) => folder.lstat(name))
    )
      .catch(ignoring('ENOENT', 'ENOTDIR'))
      .catch(failingAt(path));
    // `real` held no link a moment ago, and nothing says where this one leads.
    if (stats?.isSymbolicLink()) throw outsideWorkspace();
    return stats && entryOf(path, stats);
  }

  /** The entry as its folder lists it, which includes a link that leads nowhere. */
  async describe(path: WorkspacePath): Promise<WorkspaceEntry | undefined> {
    const real = await this.root.resolveFolderOf(path).catch(failingAt(path));
    const stats = await this.root
      .atName(real, (folder, name) => folder.lstat(name))
      .catch(ignoring('ENOENT', 'ENOTDIR'))
      .catch(failingAt(path));
    return stats && this.#throughLink(entryOf(path, stats));
  }

  /** Like `stat`, but also takes an old name, or the name as a person would type it. */
  async find(path: WorkspacePath): Promise<FoundEntry | undefined> {
    const exact = await this.stat(path);
    if (exact) return { entry: exact };
    const id = this.catalogue.entries.formerlyAt(path);
    const renamed = id && (await this.locate(id));
    if (renamed) return { entry: renamed, via: 'redirect' };
    const similar = await this.#lookAlike(path);
    return similar && { entry: similar, via: 'look-alike' };
  }

  /** What has this id in the catalogue, wherever any program has moved it. */
  async locate(id: string): Promise<WorkspaceEntry | undefined> {
    const { catalogue } = this;
    const known = catalogue.entries.byId(id);
    const there = known && (await this.stat(known.path).catch(ifUnreachable));
    if (!known || there?.version === known.state.version) return there;
    await catalogue.catchUp();
    const path = catalogue.entries.byId(id)?.path;
    return path && this.stat(path).catch(ifUnreachable);
  }

  /** The same for the file or folder that had `version` at `path`. A version survives a rename. */
  async follow(path: WorkspacePath, version: string): Promise<WorkspaceEntry | undefined> {
    const { catalogue } = this;
    const unmoved = await this.stat(path).catch(ifUnreachable);
    if (unmoved?.version === version) return unmoved;
    for (let tries = 0; tries < MOST_FOLLOWS; tries++) {
      if (!(await catalogue.catchUp()) && catalogue.failure) throw catalogue.failure;
      const [known] = catalogue.entries.withVersion(version);
      const entry = known && (await this.stat(known.path).catch(ifUnreachable));
      if (entry?.version === version) return entry;
      // A scan can miss what is renamed while it runs, so it takes two to call a thing gone.
      if (!known && tries > 0) return undefined;
    }
  }

  /** Case and accents are ignored. Each word must be in the path, and the last in the name. */
  async findByName(query: string, limit: number, within = ROOT): Promise<SearchResult> {
    await this.catalogue.catchUp();
    const paths = this.catalogue.entries.named(query, limit + 1, within);
    const entries = await mapConcurrently(paths.slice(0, limit), 16, (path) =>
      this.describe(path).catch(() => undefined),
    );
    return { entries: entries.filter((entry) => !!entry), truncated: paths.length > limit };
  }

  /** Opens a regular file to read. The caller closes it. */
  async open(path: WorkspacePath): Promise<FileHandle> {
    const real = await this.root.resolve(path).catch(failingAt(path));
    if (real === ROOT) throw new HoldallError('not-a-file', 'That is a folder, not a file');
    return this.root.atName(real, (folder, name) => folder.openFile(name)).catch(failingAt(path));
  }

  /** In no particular order. */
  async list(path: WorkspacePath): Promise<WorkspaceEntry[]> {
    const real = await this.root.resolve(path).catch(failingAt(path));
    return this.#list(real, path).catch(failingAt(path));
  }

  /**
   * Everything below a folder, by name, each folder before what it holds. It enters no link, and
   * passes over folders that vanish or are closed to the server.
   */
  async *walk(
    path: WorkspacePath,
    { enter }: { enter?: (folder: WorkspaceEntry) => boolean } = {},
  ): AsyncGenerator<WorkspaceEntry> {
    const real = await this.root.resolve(path).catch(failingAt(path));
    const ahead = lastFirst(await this.#list(real, path).catch(failingAt(path)));
    for (let entry = ahead.pop(); entry; entry = ahead.pop()) {
      yield entry;
      if (entry.kind !== 'folder' || entry.isLink || enter?.(entry) === false) continue;
      const below = namesOf(entry.path).slice(namesOf(path).length).reduce(childOf, real);
      const inner = await this.#list(below, entry.path)
        .catch(ifUnreadable)
        .catch(failingAt(entry.path));
      for (const child of lastFirst(inner ?? [])) ahead.push(child);
    }
  }

  async #list(real: WorkspacePath, shownAs: WorkspacePath): Promise<WorkspaceEntry[]> {
    const entries = await this.root.inFolder(real, async (folder) =>
      mapConcurrently(await folder.children(), 64, async ({ name }) => {
        const stats = await folder.lstat(name);
        return stats && this.#throughLink(entryOf(childOf(shownAs, name), stats));
      }),
    );
    return entries.filter((entry) => entry !== undefined);
  }

  async #throughLink(entry: WorkspaceEntry): Promise<WorkspaceEntry> {
    if (!entry.isLink) return entry;
    const target = await this.stat(entry.path).catch(() => undefined);
    return target ? { ...target, isLink: true } : entry;
  }

  /** Guesses only where one name fits, since opening the wrong file is worse than none. */
  async #lookAlike(path: WorkspacePath): Promise<WorkspaceEntry | undefined> {
    let found = await this.stat(ROOT);
    for (const typed of namesOf(path)) {
      if (found?.kind !== 'folder') return undefined;
      const real = await this.root.resolve(found.path);
      const children = await this.root.inFolder(real, (f) => f.children()).catch(failingAt(path));
      const name = closestName(typed, children);
      if (name === undefined) return undefined;
      found = await this.stat(childOf(found.path, name));
    }
    return found;
  }
}

function ifUnreachable(error: unknown): undefined {
  if (hasCode(error, 'io-failed', 'internal')) throw error;
}

function closestName(typed: string, children: { name: string }[]): string | undefined {
  const key = nameKey(typed);
  const alike = children.map(({ name }) => name).filter((name) => nameKey(name) === key);
  const capitals = (name: string): string => name.normalize().replace(/\P{Lu}/gu, '');
  const sameCase = alike.filter((name) => capitals(name) === capitals(typed));
  const exact = alike.filter((name) => name === typed);
  return [exact, sameCase, alike].find((names) => names.length === 1)?.[0];
}

function lastFirst(entries: WorkspaceEntry[]): WorkspaceEntry[] {
  return entries.sort((a, b) => (a.name < b.name ? 1 : -1));
}
