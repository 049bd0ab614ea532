import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import type { UploadRequest } from '#protocol/messages';
import { safeName } from '#protocol/names';
import { joinPath, UPLOADS_FOLDER } from '#protocol/paths';
import type { Author } from '../workspace/authors';
import { childOf, folderOf, parsePath, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';

export const UPLOAD: Author = { kind: 'upload' };

export type Naming = Omit<UploadRequest, 'id' | 'size'>;

/** Gives a dropped folder its place. */
type OpenFolder = (
  drop: NonNullable<Naming['folder']>,
  wanted: WorkspacePath,
) => Promise<{ path: WorkspacePath; version?: string }>;

/** The path that an upload asks for. It gets a number if it is taken. */
export interface Destination {
  path: WorkspacePath;
  droppedFolder?: WorkspacePath;
  folderVersion?: string;
}

/** Turns the names that a client sends into safe paths (U7, U9). */
export class Destinations {
  constructor(
    private readonly workspace: Workspace,
    private readonly openFolder: OpenFolder,
    private readonly extensions: () => AllowedFileExtensions,
  ) {}

  /** Refuses before a byte is sent, and makes nothing. */
  check(request: Naming): void {
    const { into, dropped, names } = partsOf(request);
    const path = parsePath(joinPath(into, dropped ?? '', ...names));
    if (request.isFolder) return;
    if (names.length === 0) throw new HoldallError('invalid-name', 'A file needs a name');
    this.extensions().assertAllowed(path);
  }

  /** Makes the dropped folder, if this is the first of its uploads to arrive. */
  async of(request: Naming): Promise<Destination> {
    const { into, dropped = '', names } = partsOf(request);
    const folder =
      request.folder && (await this.openFolder(request.folder, childOf(into, dropped)));
    const path = names.reduce(childOf, folder?.path ?? into);
    return { path, droppedFolder: folder?.path, folderVersion: folder?.version };
  }

  /** For an upload that stands for an empty folder. */
  async makeFolder(request: Naming): Promise<Destination> {
    const destination = await this.of(request);
    const { root } = this.workspace;
    await this.workspace.makeFolder(destination.path, UPLOAD);
    // An earlier attempt may have made it, and ended before the sync.
    await root.inFolder(await root.resolve(folderOf(destination.path)), (above) => above.sync());
    return destination;
  }
}

function partsOf({ name, into = UPLOADS_FOLDER, folder }: Naming): {
  into: WorkspacePath;
  dropped?: string;
  names: string[];
} {
  const names = folder ? name.split('/').filter(Boolean) : [name];
  return {
    into: parsePath(into),
    dropped: folder && safeName(folder.name),
    names: names.map(safeName),
  };
}
