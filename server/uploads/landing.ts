import type { Landed, UploadRequest } from '#protocol/messages';
import { ancestorsOf, nameOf } from '#protocol/paths';
import { explain } from '../storage/disk';
import type { Folder } from '../workspace/disk/folder';
import { chunksOf } from '../workspace/disk/transfer';
import { versionOf } from '../workspace/entries';
import type { Hashed } from '../workspace/index/hash-index';
import { childOf, folderOf, type WorkspacePath } from '../workspace/path';
import { landedAs } from './committer';
import type { UploadDeps } from './deps';
import { anchorOf, folderFields, UPLOAD, type Destination } from './destination';
import type { Effect } from './effects';
import type { Intent } from './records';

/** How often one upload looks for a dropped folder that keeps moving. */
const MOST_TRIES = 5;

/** Puts a whole, staged file in its place, or without `content` makes an empty folder. */
export function land(deps: UploadDeps, request: UploadRequest, content?: Hashed): Promise<Landed> {
  const { destinations, committer, serial, landings } = deps;
  const { id, folder, name } = request;
  const follow = async (tries: number): Promise<Landed> => {
    try {
      const destination = await destinations.of(request, { hasMoved: tries > 1 });
      if (folder) destination.madeFolders = await foldersToMake(deps, request, destination);
      if (!content) return await makeFolder(deps, id, destination);
      const wish = { ...destination, content };
      return (await landOnExisting(deps, request, wish)) ?? (await committer.commit(id, wish));
    } catch (error) {
      // The folder may go before it is entered, or in the middle of a write.
      if (!folder || explain(error).code !== 'not-found' || tries === MOST_TRIES) throw error;
      await committer.settle(id);
      return follow(tries + 1);
    }
  };
  // Two drops of one folder take turns at each name, so that the second finds the first's file.
  return landings.share(() => (folder ? serial.run([`/${name}`], () => follow(1)) : follow(1)));
}

async function foldersToMake(
  { workspace }: UploadDeps,
  { folder, isFolder }: UploadRequest,
  { path, droppedFolder = path }: Destination,
): Promise<string[]> {
  const below = path.slice(droppedFolder.length + 1);
  const names = [...ancestorsOf(below), ...(isFolder && below ? [below] : [])];
  if (!folder?.update) return names;
  const found = await Promise.all(
    names.map((name) => workspace.stat(name.split('/').reduce(childOf, droppedFolder))),
  );
  return names.filter((_, nth) => !found[nth]);
}

async function makeFolder(deps: UploadDeps, id: string, destination: Destination): Promise<Landed> {
  const { workspace, records } = deps;
  const { path } = destination;
  const { version } = await workspace.makeFolder(path, UPLOAD, { within: anchorOf(destination) });
  // An earlier attempt may have made it, and ended before the sync.
  await syncAbove(deps, destination);
  const landed = { path, size: 0, ...folderFields(destination) };
  records.land(id, landed, destination, version);
  return landed;
}

/**
 * In a folder that is updated, by this drop or by another, a file that has the same content stands
 * for the upload. Only the update replaces one that differs. Gives nothing if neither applies.
 */
async function landOnExisting(
  deps: UploadDeps,
  { id, folder }: UploadRequest,
  wish: Intent,
): Promise<Landed | undefined> {
  const { index, records, droppedFolders } = deps;
  const { path, content } = wish;
  if (!folder || !(folder.update || droppedFolders.isShared(folder.id))) return undefined;
  const current = await index.hash(path, { sync: true });
  const isSame = current?.hash === content.hash;
  if (!current || !(isSame || folder.update)) return undefined;
  if (isSame) await syncAbove(deps, wish);
  const version = isSame ? current.version : await replace(deps, id, wish);
  const landed = landedAs(index.note(path, { ...content, version }), wish, { isNew: false });
  records.land(id, landed, wish);
  return landed;
}

/** The old file waits in the trash, from where a cancel puts it back (U10). */
async function replace(deps: UploadDeps, id: string, wish: Intent): Promise<string> {
  const { workspace, staging, records, trash } = deps;
  const { path, content, dropId } = wish;
  const effect: Effect = { path, fileId: workspace.catalogue.entries.get(path)?.id };
  const onReplace = async (folder: Folder, real: WorkspacePath): Promise<void> => {
    const version = versionOf(await folder.disk.lstat(folder.at(nameOf(real))));
    effect.replaced = { version, trashId: await trash.keep(folder, real, 'replaced') };
  };
  const staged = await workspace.root.disk.open(staging.pathOf(id), 'r');
  const writing = workspace.write(path, chunksOf(staged, 0, content.size), UPLOAD, {
    within: anchorOf(wish),
    onReplace,
    onReady: ({ version }) => records.effects.note({ uploadId: id, dropId }, version, effect),
  });
  return (await writing.finally(() => staged.close())).version;
}

async function syncAbove({ workspace: { root } }: UploadDeps, to: Destination): Promise<void> {
  const above = await root.resolve(folderOf(to.path));
  await root.inFolder(above, (folder) => folder.sync(), { within: anchorOf(to) });
}
