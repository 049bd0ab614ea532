// Attaching is the one way by which a file enters a project's chat from outside (S5).
import type { Attachment } from '#protocol/attachments';
import { isWithin } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { parsePath } from '../../workspace/path';
import type { AgentDeps } from '../deps';
import type { Naming } from '../../uploads/destination';

/** Puts a copy in the project's `temp/`, as an upload, in place of each that is elsewhere. */
export async function bringIn(
  attachments: Attachment[],
  projectId: string,
  deps: AgentDeps,
): Promise<Attachment[]> {
  const folder = (await deps.projects.locate(projectId)) ?? '';
  const brought: Attachment[] = [];
  for (const each of attachments) {
    const stays = each.state === 'missing' || isWithin(each.path, folder);
    brought.push(stays ? each : await copy(each, projectId, folder, deps));
  }
  return brought;
}

async function copy(
  { path: from, name, kind }: Attachment,
  projectId: string,
  projectFolder: string,
  { workspace, uploads, attachments }: AgentDeps,
): Promise<Attachment> {
  const upload = async (path: string, naming: Naming): ReturnType<typeof uploads.receiveWhole> => {
    const file = await workspace.open(parsePath(path));
    const content = file.createReadStream({ autoClose: false });
    return uploads.receiveWhole({ ...naming, projectId, content }).finally(() => file.close());
  };
  if (kind === 'file') return attachments.resolve(await upload(from, { name }));

  const folder = { id: newId(), name };
  const made = await uploads.receiveWhole({ name: '', folder, isFolder: true, projectId });
  const below = workspace.walk(parsePath(from), { enter: ({ path }) => path !== projectFolder });
  for await (const { path, kind } of below) {
    if (kind === 'file') await upload(path, { name: path.slice(from.length), folder });
  }
  return attachments.resolve({ path: made.path });
}
