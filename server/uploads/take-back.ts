// What goes to the trash when a folder or a batch is cancelled midway (U10).
import type { AttachmentRef } from '#protocol/attachments';
import type { Landed } from '#protocol/messages';
import { isWithin } from '#protocol/paths';
import type { WorkspacePath } from '../workspace/path';
import type { UploadDeps } from './deps';

/** It may be removed only while it has this version. */
export interface Creation {
  path: WorkspacePath;
  version: string;
}

/** What these uploads and dropped folders made, less what anything else has come to rest on. */
export async function createdBy(
  deps: UploadDeps,
  ids: string[],
  attached: AttachmentRef[],
): Promise<Creation[]> {
  const { records, droppedFolders } = deps;
  const landings = ids.map((id) => records.endingOf(id)).filter((end) => typeof end === 'object');
  let created = unshared(deps, landings, attached);
  for (const { path, version } of ids.flatMap((id) => droppedFolders.find(id) ?? [])) {
    if (!version) continue;
    const files = unshared(deps, records.landedInFolder(version), attached);
    const isWhole =
      !attached.some((ref) => isWithin(ref.path, path)) && (await holdsOnly(deps, path, files));
    created = created.concat(isWhole ? [{ path, version }] : files);
  }
  return created;
}

function unshared(
  { records, index }: UploadDeps,
  landings: Landed[],
  attached: AttachmentRef[],
): Creation[] {
  if (landings.length === 0) return [];
  const shared = new Set([...attached.map(({ fileId }) => fileId), ...records.landedOnTwice()]);
  return landings.flatMap(({ isNew, fileId, version }) => {
    const file = isNew && fileId && !shared.has(fileId) && index.table.byId(fileId);
    return file && version ? [{ path: file.path, version }] : [];
  });
}

async function holdsOnly(
  { workspace }: UploadDeps,
  folder: WorkspacePath,
  files: Creation[],
): Promise<boolean> {
  if ((await workspace.describe(folder))?.kind !== 'folder') return false;
  const versions = new Set(files.map(({ version }) => version));
  for await (const { kind, version } of workspace.walk(folder)) {
    if (kind !== 'folder' && !versions.has(version)) return false;
  }
  return true;
}
