// A chat is in a project from its first message until the project is deleted.
import { HoldallError } from '#protocol/errors';
import type { Project } from '#protocol/projects';
import type { Projects } from '../../projects/projects';
import { notice } from './app-tags';
import type { Records } from './records';
import type { Attachment } from '#protocol/attachments';
import { isWithin } from '#protocol/paths';
import { newId } from '#protocol/schema';
import { parsePath } from '../../workspace/path';
import type { AgentDeps } from '../deps';
import type { Naming } from '../../uploads/destination';

/** What a chat has read elsewhere would come along, so none moves into a project (S5). */
export function projectOfMessage(
  { conversations }: Records,
  { conversationId, projectId }: { conversationId: string; projectId?: string },
  projects: Projects,
): string | undefined {
  const own = conversations.projectOf(conversationId);
  if (projectId === undefined || projectId === own) return own;
  const { name } = projects.get(projectId);
  if (!conversations.has(conversationId)) return projectId;
  throw new HoldallError('conflict', `That chat is not in ${name}. Start a new one there`);
}

/** Gives the chats that were in it. */
export function leaveProject({ conversations, transcriptOf }: Records, project: Project): string[] {
  const ids = conversations.inProject(project.id);
  const text = `The workspace is wider from now on. What was all of it is its folder ${JSON.stringify(project.folder)}: start earlier paths with that.`;
  for (const id of ids) {
    conversations.setProject(id, null);
    if (conversations.has(id)) transcriptOf(id).add(null, notice(text));
  }
  return ids;
}

/**
 * Puts a copy in the project's `temp/`, as an upload, in place of each that is elsewhere.
 * Attaching is the one way by which a file enters a project's chat from outside (S5).
 */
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
