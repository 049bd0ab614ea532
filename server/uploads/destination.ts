import pLimit from 'p-limit';
import { HoldallError } from '#protocol/errors';
import type { AllowedFileExtensions } from '#protocol/extensions';
import type { UploadRequest } from '#protocol/messages';
import { numberedName, safeName } from '#protocol/names';
import { joinPath, nameOf, UPLOADS_FOLDER } from '#protocol/paths';
import type { Author } from '../workspace/authors';
import { childOf, folderOf, parsePath, type WorkspacePath } from '../workspace/path';
import type { Workspace } from '../workspace/workspace';
import type { UploadRecords } from './records';

export const UPLOAD: Author = { kind: 'upload' };

export type Naming = Omit<UploadRequest, 'id' | 'size'>;

/** The path that an upload asks for. It gets a number if it is taken. */
export interface Destination {
  path: WorkspacePath;
  droppedFolder?: WorkspacePath;
}

/** Turns the names that a client sends into safe paths (U7, U9). */
export class Destinations {
  readonly #namings = pLimit(1);
  /** The dropped folders that this process has seen made, by id. */
  readonly #made = new Set<string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly records: UploadRecords,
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
    const droppedFolder =
      request.folder && (await this.#folderFor(request.folder.id, childOf(into, dropped)));
    return { path: names.reduce(childOf, droppedFolder ?? into), droppedFolder };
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

  async #folderFor(id: string, wanted: WorkspacePath): Promise<WorkspacePath> {
    return this.#namings(async () => {
      const known = this.records.droppedFolder(id);
      if (known && this.#made.has(id)) return known;
      this.#made.delete(id);
      const path = known ?? (await this.#freeName(wanted));
      // Recorded first, so that a crash cannot leave an empty folder and make a second.
      if (!known) this.records.noteDroppedFolder(id, path);
      // Before the next naming, also after a failed attempt: until it is there, its name looks free.
      await this.workspace.makeFolder(path, UPLOAD);
      this.#made.add(id);
      return path;
    });
  }

  async #freeName(wanted: WorkspacePath): Promise<WorkspacePath> {
    for (let nth = 1; ; nth++) {
      const path = childOf(folderOf(wanted), numberedName(nameOf(wanted), nth, 'folder'));
      if (!(await this.workspace.describe(path))) return path;
    }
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
