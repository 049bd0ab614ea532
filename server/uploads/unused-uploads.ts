import type { AttachmentRef } from '#protocol/attachments';
import { hasCode } from '#protocol/errors';
import type { Cleared, TempUsage, Usage } from '#protocol/files';
import { USER } from '../workspace/authors';
import type { Checkpoints } from '../history/checkpoints';
import type { WorkspaceEntry } from '../workspace/entries';
import { namesOf, TEMP, type WorkspacePath } from '../workspace/path';
import type { Trash } from '../history/trash';
import type { Workspace } from '../workspace/workspace';

/** A file directly in the uploads folder, or a folder there with all that it holds. */
interface Upload extends Usage {
  entry: WorkspaceEntry;
  isUsed: boolean;
}

/** What must not be cleared. */
export interface InUse {
  paths: WorkspacePath[];
  /** Of what was attached. A folder keeps its version under any name. */
  versions: Set<string | undefined>;
  /** By path, how many files a dropped folder is to get. With fewer, it is still on its way. */
  expected: Map<WorkspacePath, number>;
}

/** The attachments of conversations, what turns have made, and the folders that are arriving. */
export function uploadsInUse(
  attachments: AttachmentRef[],
  expected: InUse['expected'],
  parts: { workspace: Workspace; checkpoints: Checkpoints },
): InUse {
  const { workspace, checkpoints } = parts;
  const { entries } = workspace.catalogue;
  const attached = attachments.map(({ fileId, path }) => {
    // The path is only compared, and one that was missing on delivery has never been checked.
    const sent = path as WorkspacePath;
    return (
      (entries.byId(fileId ?? '') ?? entries.byId(entries.formerlyAt(sent) ?? ''))?.path ?? sent
    );
  });
  const versions = new Set(attachments.map(({ version }) => version));
  return { paths: [...attached, ...checkpoints.madeByTurns(TEMP)], versions, expected };
}

export async function measureUploads(workspace: Workspace, inUse: InUse): Promise<TempUsage> {
  const uploads = await survey(workspace, inUse);
  return { ...total(uploads), unused: total(uploads.filter(({ isUsed }) => !isUsed)) };
}

/** Moves to the trash each upload that has nothing in use in it. */
export async function clearUploads(
  workspace: Workspace,
  trash: Trash,
  inUse: InUse,
): Promise<Cleared> {
  const cleared: Upload[] = [];
  const trashIds: string[] = [];
  for (const upload of await survey(workspace, inUse)) {
    if (upload.isUsed) continue;
    try {
      trashIds.push(await trash.put(upload.entry.path, USER, 'cleared', upload.entry.version));
      cleared.push(upload);
    } catch (error) {
      if (!hasCode(error, 'not-found', 'version-changed')) throw error;
    }
  }
  return { ...total(cleared), trashIds };
}

async function survey(workspace: Workspace, inUse: InUse): Promise<Upload[]> {
  const temp = await workspace.describe(TEMP);
  // Through a link, clearing would take the files of some other folder.
  if (temp?.kind !== 'folder' || temp.isLink) return [];
  const used = new Set(inUse.paths.map((path) => namesOf(path).slice(0, 2).join('/')));
  const uploads: Upload[] = [];
  for await (const entry of workspace.walk(TEMP)) {
    if (namesOf(entry.path).length === 2) {
      uploads.push({ entry, files: 0, bytes: 0, isUsed: used.has(TEMP) || used.has(entry.path) });
    }
    const upload = uploads.at(-1);
    if (upload && inUse.versions.has(entry.version)) upload.isUsed = true;
    if (!upload || entry.kind !== 'file' || entry.isLink) continue;
    upload.files++;
    upload.bytes += entry.size;
  }
  for (const upload of uploads) {
    upload.isUsed ||= upload.files < (inUse.expected.get(upload.entry.path) ?? 0);
  }
  return uploads;
}

function total(parts: Usage[]): Usage {
  const sum = (key: keyof Usage): number => parts.reduce((all, part) => all + part[key], 0);
  return { files: sum('files'), bytes: sum('bytes') };
}
