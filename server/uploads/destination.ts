import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import type { Landed, UploadRequest } from '#protocol/messages';
import { safeName } from '#protocol/names';
import { joinPath, nameOf, UPLOADS_FOLDER } from '#protocol/paths';
import type { Projects } from '../projects/projects';
import type { Author } from '../workspace/authors';
import type { Anchor } from '../workspace/disk/confinement';
import { childOf, folderOf, parsePath, ROOT, TEMP, type WorkspacePath } from '../workspace/path';

export const UPLOAD: Author = { kind: 'upload' };

export type Naming = Omit<UploadRequest, 'id' | 'size'>;

/** Gives a dropped folder its place. */
type OpenFolder = (
  drop: NonNullable<Naming['folder']>,
  wanted: WorkspacePath,
  hasMoved: boolean,
) => Promise<Anchor & { firstVersion: string }>;

/** The path that an upload asks for. It gets a number if it is taken. */
export interface Destination {
  path: WorkspacePath;
  /** Directly in a `temp/`, which holds one file for each content (U6). */
  isLoose?: boolean;
  dropId?: string;
  droppedFolder?: WorkspacePath;
  /** Of the folder first made, so that one that was deleted midway cannot pass for whole. */
  folderVersion?: string;
  /** Of the folder that takes the files now. */
  homeVersion?: string;
  madeFolders?: string[];
}

/** Turns the names that a client sends into safe paths (U7, U9). */
export class Destinations {
  constructor(
    private readonly openFolder: OpenFolder,
    private readonly extensions: () => AllowedFileExtensions,
    private readonly projects: Projects,
  ) {}

  /** The `temp/` that the upload would lie directly in, if any. */
  looseIn(request: Naming): WorkspacePath | undefined {
    const into = this.#into(request);
    if (request.folder || nameOf(into) !== TEMP) return undefined;
    return into === TEMP || this.projects.at(into)?.folder === folderOf(into) ? into : undefined;
  }

  /** Refuses before a byte is sent, and makes nothing. */
  check(request: Naming): void {
    const { dropped, names } = partsOf(request);
    const path = parsePath(joinPath(this.#into(request), dropped ?? '', ...names));
    if (request.isFolder) return;
    if (names.length === 0) throw new HoldallError('invalid-name', 'A file needs a name');
    this.extensions().assertAllowed(path);
  }

  /** Makes the dropped folder, if this is the first of its uploads to arrive. */
  async of(request: Naming, { hasMoved = false } = {}): Promise<Destination> {
    const { dropped = '', names } = partsOf(request);
    // A file that waited offline while its project was deleted must still land.
    if (this.projects.lastFolderOf(request.projectId))
      await this.projects.folderOf(request.projectId);
    const into = this.#into(request);
    if (!request.folder)
      return { path: names.reduce(childOf, into), isLoose: !!this.looseIn(request) };
    const folder = await this.openFolder(request.folder, childOf(into, dropped), hasMoved);
    return {
      path: names.reduce(childOf, folder.path),
      dropId: request.folder.id,
      droppedFolder: folder.path,
      folderVersion: folder.firstVersion,
      homeVersion: folder.version,
    };
  }

  #into(request: Naming): WorkspacePath {
    const into = parsePath(request.into ?? UPLOADS_FOLDER);
    return joinPath(this.projects.lastFolderOf(request.projectId) ?? ROOT, into) as WorkspacePath;
  }
}

export function anchorOf({ droppedFolder: path, homeVersion }: Destination): Anchor | undefined {
  return path && homeVersion ? { path, version: homeVersion } : undefined;
}

/** What the sender is told of its dropped folder. */
export function folderFields(to: Destination): Partial<Landed> {
  const { droppedFolder: folder, folderVersion, homeVersion = folderVersion } = to;
  return { folder, folderVersion, ...(homeVersion !== folderVersion && { isFolderRemade: true }) };
}

function partsOf({ name, folder }: Naming): { dropped?: string; names: string[] } {
  const names = folder ? name.split('/').filter(Boolean) : [name];
  return { dropped: folder && safeName(folder.name), names: names.map(safeName) };
}
