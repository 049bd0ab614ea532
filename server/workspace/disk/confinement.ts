import { HoldallError, hasCode } from '#protocol/errors';
import { isWithin, nameOf } from '#protocol/paths';
import { errnoOf, ignoring, type Disk } from '../../storage/disk';
import { heldOpenBelow } from '../../storage/processes';
import { versionOf } from '../entries';
import { Folder } from './folder';
import {
  assertNotRoot,
  childOf,
  folderOf,
  namesOf,
  outsideWorkspace,
  ROOT,
  type WorkspacePath,
} from '../path';
import { fromDisk, toDisk } from './raw-names';
import type { RootFolder } from './root-folder';

const MOST_LINKS = 40;

/** A folder that a change is meant for, whatever else may come to have its path. */
export interface Anchor {
  path: WorkspacePath;
  version: string;
}

interface WalkOptions {
  /** Makes the folders that are missing. */
  create?: boolean;
  /** Throws `FolderMoved` unless the way leads through this very folder. */
  within?: Anchor;
}

export class FolderMoved extends HoldallError {
  constructor(path: string) {
    super('not-found', `${path} was moved or deleted`);
  }
}

/** For `.catch` on a strict walk: the folder is gone, or a file or link has taken its place. */
export function ifNoFolder(error: unknown): undefined {
  return hasCode(error, 'outside-workspace') ? undefined : ignoring('ENOENT', 'ENOTDIR')(error);
}

/** For `.catch` on a strict walk that passes over what it cannot read. */
export function ifUnreadable(error: unknown): undefined {
  return errnoOf(error) === 'EACCES' ? undefined : ifNoFolder(error);
}

/**
 * The one way into the workspace (S2). `resolve` works out where links lead, and may be outrun by
 * a command. Safety rests on `inFolder` alone, which goes name by name and follows no link.
 */
export class Confinement {
  /** The folder that a link at `path` cannot lead out of, whoever follows it (S5). */
  wallAround: (path: WorkspacePath) => WorkspacePath | undefined = () => undefined;

  constructor(
    readonly disk: Disk,
    readonly location: string,
    private readonly top?: RootFolder,
  ) {}

  async inFolder<T>(
    path: WorkspacePath,
    work: (folder: Folder) => Promise<T>,
    options?: WalkOptions,
  ): Promise<T> {
    return (await this.open(path, options)).use(work);
  }

  /** The caller closes it. */
  async open(path: WorkspacePath, { create, within }: WalkOptions = {}): Promise<Folder> {
    const top = within && (await this.resolve(within.path));
    const isAnchored = top && isWithin(path, top);
    let folder = await (isAnchored
      ? this.#openAnchor({ ...within, path: top })
      : (this.top?.open() ?? Folder.make(this.disk, this.location)));
    for (const name of namesOf(path).slice(isAnchored ? namesOf(top).length : 0)) {
      folder = await folder.use((parent) =>
        create ? enterOrMake(parent, name) : parent.enter(name),
      );
    }
    return folder;
  }

  /** Works on the last name of `path`, in the folder that holds it. */
  atName<T>(
    path: WorkspacePath,
    work: (folder: Folder, name: string) => Promise<T>,
    options?: WalkOptions,
  ): Promise<T> {
    return this.inFolder(folderOf(path), (folder) => work(folder, nameOf(path)), options);
  }

  /** For background work, which must not bring back a workspace that someone is replacing. */
  async exists(): Promise<boolean> {
    const isThere = async (): Promise<string> => {
      await this.top?.assertThere();
      return this.disk.realpath(this.location);
    };
    return isThere().then(Boolean, () => false);
  }

  /** The files that another program has open for writing, other than these processes of commands. */
  async heldOpen(commands?: number[]): Promise<Set<string>> {
    return heldOpenBelow(await this.disk.realpath(this.location), commands);
  }

  /** The same place as a path without links. It need not exist. */
  async resolve(path: WorkspacePath): Promise<WorkspacePath> {
    const ahead = namesOf(path);
    let real = ROOT;
    let links = 0;
    let wall: WorkspacePath | undefined;
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === '' || name === '.') continue;
      if (name === '..' && real === ROOT) throw outsideWorkspace();
      const next = name === '..' ? folderOf(real) : childOf(real, name);
      const target = await this.#linkTarget(next);
      if (target !== undefined) wall ??= this.wallAround(next);
      if (target === undefined) real = next;
      else if (++links > MOST_LINKS) {
        throw new HoldallError('not-a-file', `${path} is a loop of links`);
      } else if (target.startsWith('/')) {
        ahead.unshift(...(await this.#belowRoot(target)).split('/'));
        real = ROOT;
      } else ahead.unshift(...target.split('/'));
    }
    if (isWithin(real, wall ?? ROOT)) return real;
    throw new HoldallError('outside-workspace', `${path} is a link that leads out of its project`);
  }

  /** Like `resolve`, but a link at the end stays itself, as it must to be moved or deleted. */
  async resolveFolderOf(path: WorkspacePath): Promise<WorkspacePath> {
    assertNotRoot(path);
    return childOf(await this.resolve(folderOf(path)), nameOf(path));
  }

  async #openAnchor({ path, version }: Anchor): Promise<Folder> {
    const folder = await this.open(path).catch(ifNoFolder);
    if (folder && (await folder.stat().then(versionOf, () => undefined)) === version) return folder;
    await folder?.close();
    throw new FolderMoved(path);
  }

  async #linkTarget(path: WorkspacePath): Promise<string | undefined> {
    const target = await this.disk
      .readlink(toDisk(`${this.location}/${path}`), 'buffer')
      .catch(ignoring('EINVAL', 'ENOENT', 'ENOTDIR', 'ELOOP'));
    return target && fromDisk(target);
  }

  async #belowRoot(absolute: string): Promise<string> {
    const roots = [this.location, await this.disk.realpath(this.location)];
    const root = roots.find((candidate) => isWithin(absolute, candidate));
    if (root === undefined) throw outsideWorkspace();
    return absolute.slice(root.length);
  }
}

async function enterOrMake(parent: Folder, name: string): Promise<Folder> {
  try {
    return await parent.enter(name);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
  }
  await parent.disk.mkdir(parent.at(name)).catch(ignoring('EEXIST'));
  await parent.sync();
  return parent.enter(name);
}
