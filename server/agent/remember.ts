import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { LIMITS } from '#protocol/limits';
import type { Projects } from '../projects/projects';
import { asLines, shownChange } from '../tools/proposals/content';
import type { Proposals } from '../tools/proposals/proposals';
import { answer, defineTool, waitsOnCard, type Tool } from '../tools/tool';
import { USER } from '../workspace/authors';
import { childOf } from '../workspace/path';
import { rewriteText } from '../workspace/text/rewrite';
import { decodeText } from '../workspace/text/text-encoding';
import { readStart } from '../workspace/text/text-files';
import type { Workspace } from '../workspace/workspace';
import { AGENTS_FILE } from './agents-file';

interface Line {
  text: string;
  project?: { id: string; name: string };
}

/** Offers one more line for an AGENTS.md: also the workspace's, which a project's chat cannot reach. */
export function rememberTool(
  proposals: Proposals,
  { workspace, projects }: { workspace: Workspace; projects: Projects },
): Tool {
  async function append({ text: line, project }: Line): Promise<void> {
    const path = childOf(await projects.folderOf(project?.id), AGENTS_FILE);
    const old =
      (await workspace.stat(path)) && (await readStart(workspace, path, LIMITS.textBytes));
    if (old && (!old.encoding || old.size > old.bytes.length)) {
      throw new HoldallError('unreadable', `${path} is not text, or is too long to add to`);
    }
    const before = old?.encoding ? asLines(decodeText(old.bytes, old.encoding)) : '';
    if (before.split('\n').includes(line)) return;
    const text = `${before}${line}\n`;
    const bytes = old?.encoding
      ? rewriteText(old.bytes, old.encoding, text).bytes
      : Buffer.from(text);
    const options = { version: old?.version ?? null, restoring: true };
    await proposals.ownerSaves(path, text, () => workspace.write(path, bytes, USER, options));
  }

  const offer = proposals.addKind<Line>({
    name: 'line',
    describe: ({ text, project }) => ({
      subject: `${project?.name ?? 'The workspace'}: ${text}`,
      title: project ? `Remember this in ${project.name}?` : 'Remember this in every chat?',
      effect: `It is added to the ${project ? 'project' : 'workspace'}'s ${AGENTS_FILE}.`,
      hunks: shownChange({ text: '' }, { text }),
      notes: [],
    }),
    accept: append,
  });

  return defineTool({
    name: 'Remember',
    description: 'Proposes a line for AGENTS.md.',
    schema: z.object({
      line: z.string().trim().min(1).max(1000),
      allProjects: z.boolean().optional(),
    }),
    readOnly: true,
    run({ line, allProjects }, { conversationId, projectId }) {
      const text = `- ${line.replace(/^[-*]\s+/, '').replace(/\s+/g, ' ')}`;
      const project = projectId && !allProjects ? projects.get(projectId) : undefined;
      offer({ text, project }, conversationId);
      return Promise.resolve(answer(waitsOnCard()));
    },
  });
}
