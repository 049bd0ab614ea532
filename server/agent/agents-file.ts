import { LIMITS } from '#protocol/limits';
import { seenFrom } from '#protocol/paths';
import type { HistoryStore } from '../history/store';
import type { Trash } from '../history/trash';
import type { Projects } from '../projects/projects';
import type { Content } from '../tools/proposals/content';
import type { Proposals, Subject } from '../tools/proposals/proposals';
import { USER } from '../workspace/authors';
import { childOf, folderOf, parsePath, ROOT, type WorkspacePath } from '../workspace/path';
import { decodeText } from '../workspace/text/text-encoding';
import { readStart } from '../workspace/text/text-files';
import type { Workspace } from '../workspace/workspace';

export const AGENTS_FILE = parsePath('AGENTS.md');
const MOST_BYTES = 4 * LIMITS.textBytes;

interface Files {
  workspace: Workspace;
  projects: Projects;
  history: HistoryStore;
  trash: Trash;
}

/** A project's goes by its id, or renaming the folder would pass a proposal off as a new file. */
export function agentsSubject(projectId?: string): string {
  return projectId ? `${AGENTS_FILE} of ${projectId}` : AGENTS_FILE;
}

/** Makes the standing instructions of the workspace, and of each project, subjects of proposals. */
export async function addAgentsFile(proposals: Proposals, files: Files): Promise<void> {
  const { workspace, projects, history } = files;
  // A card that is on show follows an undo or an edit.
  const follow = (): void => void (proposals.pending().length > 0 && proposals.refresh());
  workspace.touched.on(follow);
  workspace.watcher?.changed.on(follow);
  projects.deleted.on(({ id }) => proposals.remove(agentsSubject(id)));
  projects.saved.on(({ id, folder }) => {
    // Until its folder was a project, the agent could write this file unasked.
    const last = history.changes.ofPath(childOf(folder, AGENTS_FILE)).at(-1);
    void proposals.add(subjectOf(files, id), { inDoubt: !!last?.runId });
  });
  const ids = [undefined, ...projects.list().map(({ id }) => id)];
  await Promise.all(ids.map((id) => proposals.add(subjectOf(files, id))));
}

function subjectOf({ workspace, projects, trash }: Files, projectId?: string): Subject {
  const pathNow = (): WorkspacePath =>
    childOf(projects.lastFolderOf(projectId) ?? ROOT, AGENTS_FILE);

  /** What cannot be read as text, such as a folder or a link that leads outside, says nothing. */
  async function read(): Promise<Content> {
    await projects.locate(projectId).catch(() => undefined);
    const path = pathNow();
    const real = await workspace.root.resolve(path).catch(() => path);
    const start = await readStart(workspace, real, MOST_BYTES).catch(() => undefined);
    const text = start?.encoding ? decodeText(start.bytes, start.encoding) : '';
    return real === path ? { text } : { text, link: seenFrom(folderOf(path), [real])[0] };
  }

  async function restore(accepted: Content, seen: Content): Promise<Content> {
    const { text } = accepted;
    const path = pathNow();
    const staysInPlace = seen.link === accepted.link && (seen.link ?? (seen.text && text));
    if (!staysInPlace && (await workspace.describe(path))) await trash.put(path, USER, 'replaced');
    if (text || staysInPlace)
      await workspace.write(path, Buffer.from(text), USER, { restoring: true });
    return staysInPlace ? accepted : { text };
  }

  const effect = `It steers every chat${projectId ? ' in this project' : ''}. Until you accept, the earlier text holds.`;
  return { name: agentsSubject(projectId), path: pathNow, projectId, effect, read, restore };
}
