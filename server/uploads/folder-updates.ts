import type { Landed } from '#protocol/messages';
import { chunksOf } from '../workspace/disk/transfer';
import { folderOf } from '../workspace/path';
import { landedAs } from './committer';
import type { UploadDeps } from './deps';
import { UPLOAD } from './destination';
import type { Intent } from './records';

/**
 * Lands a whole, staged file of a folder that the user chose to update, over the file at its path.
 * Gives nothing if there is none. A repeat after a crash finds the content there, and leaves it.
 */
export async function landOverExisting(
  { workspace, index, staging, records }: UploadDeps,
  id: string,
  wish: Intent,
): Promise<Landed | undefined> {
  const { path, content } = wish;
  const { root } = workspace;
  const current = await index.hash(path, { sync: true });
  if (!current) return undefined;
  let { version } = current;
  if (current.hash === content.hash) {
    await root.inFolder(await root.resolve(folderOf(path)), (folder) => folder.sync());
  } else {
    const staged = await root.disk.open(staging.pathOf(id), 'r');
    const writing = workspace.write(path, chunksOf(staged, 0, content.size), UPLOAD);
    ({ version } = await writing.finally(() => staged.close()));
  }
  const landed = landedAs(index.note(path, { ...content, version }), wish, { isNew: false });
  records.finish(id, landed);
  return landed;
}
