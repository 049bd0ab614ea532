// A chat is in a project from its first message until the project is deleted.
import { HoldallError } from '#protocol/errors';
import type { Project } from '#protocol/projects';
import type { Projects } from '../../projects/projects';
import { notice } from './app-tags';
import type { Records } from './records';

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
