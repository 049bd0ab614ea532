import type { HoldallError } from '#protocol/errors';
import { errnoOf, explain } from '../storage/disk';
import { assertFits, spaceAt } from '../storage/free-space';
import type { Author } from './authors';
import { mapConcurrently, TimeSlices } from '../storage/concurrency';
import { entryOf, type WorkspaceEntry } from './entries';
import type { Anchor } from './disk/confinement';
import type { Folder } from './disk/folder';
import { childOf, nameTaken, type WorkspacePath } from './path';
import type { DiskPath } from './disk/raw-names';
import { copyFile, needsCopy, withPartial } from './disk/transfer';
import type { Changeable } from './changes';

export interface Adoptee {
  /** The absolute path of a whole, synced file. */
  source: string;
  name: string;
  /** Called once the file can be seen under its name, even if the sync then fails. */
  onPlaced?: (version: string) => void;
}

export type Adopted = WorkspaceEntry | HoldallError;

const AT_ONCE = 32;

/** Gives staged files their names in `folder`, whole or not at all, and never replacing (U4). */
export async function adoptFiles(
  workspace: Changeable,
  folder: WorkspacePath,
  files: Adoptee[],
  author: Author,
  within?: Anchor,
): Promise<Adopted[]> {
  const { root } = workspace;
  const real = await root.resolve(folder);
  const paths = files.map(({ name }) => childOf(real, name));
  // Through a link, the upload's note would name another path.
  const options = { willBeNoted: real === folder };
  const outcomes = new Map<Adoptee, Adopted>();

  const place = async (into: Folder, file: Adoptee, from: DiskPath): Promise<void> => {
    const path = childOf(folder, file.name);
    try {
      const entry = entryOf(path, into.disk.lstatSync(from));
      if (from === file.source) into.disk.linkSync(from, into.at(file.name));
      else await nameCopy(into, from, file.name);
      file.onPlaced?.(entry.version);
      outcomes.set(file, entry);
    } catch (error) {
      if (from === file.source && needsCopy(error)) return;
      outcomes.set(file, errnoOf(error) === 'EEXIST' ? nameTaken(path) : explain(error));
    }
  };

  const placeCopy = (into: Folder, file: Adoptee): Promise<void> =>
    withPartial(into, async (copy) => {
      const { size } = await into.disk.lstat(file.source);
      assertFits(size, (await spaceAt(into.disk, into.self)).usable);
      await copyFile(into.disk, await into.disk.open(file.source, 'r'), copy);
      await workspace.change(
        author,
        [childOf(real, file.name)],
        () => root.inFolder(real, () => place(into, file, copy), { within }),
        options,
      );
    }).catch((error: unknown) => void outcomes.set(file, explain(error)));

  // Held open to the end, so that it is synced even if it is moved meanwhile.
  let held: Folder | undefined;
  try {
    const into = await workspace.change(
      author,
      paths,
      async () => {
        const opened = (held = await root.open(real, { create: true, within }));
        const slices = new TimeSlices();
        for (const file of files) {
          if (slices.isOver) await slices.next();
          await place(opened, file, file.source);
        }
        return opened;
      },
      options,
    );
    // Copying and syncing are slow, so other changes need not wait for them.
    const elsewhere = files.filter((file) => !outcomes.has(file));
    await mapConcurrently(elsewhere, AT_ONCE, (file) => placeCopy(into, file));
    await into.sync().catch(async (error: unknown) => {
      // The caller will sync it again, but by then it may be in the trash and out of reach.
      await into.sync();
      throw error;
    });
  } finally {
    await held?.close();
  }
  return files.flatMap((file) => outcomes.get(file) ?? []);
}

async function nameCopy(folder: Folder, copy: DiskPath, name: string): Promise<void> {
  try {
    await folder.disk.link(copy, folder.at(name));
  } catch (error) {
    if (!needsCopy(error)) throw error;
    if (await folder.lstat(name)) throw nameTaken(name);
    await folder.disk.rename(copy, folder.at(name));
  }
}
