import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import type { ToolDeps } from '../deps';
import { pathOf } from './locate';
import { bytesFor } from './text-only';
import { answer, defineTool, waitsOnCard, type Tool } from '../tool';

/** No shell expands these here, so they would become folders of that very name. */
const SHELL_FOLDER = /^(~|\$\{?(HOME|TMPDIR|PWD)\}?)(?=\/)/;

export function writeFileTool(deps: ToolDeps): Tool {
  const { workspace, policy, ownSkills } = deps;
  return defineTool({
    name: 'WriteFile',
    description: 'Creates a text file and its folders, or replaces one.',
    schema: z.object({
      // Without an example, small models make up an absolute path.
      path: z.string().describe('Such as report.md'),
      content: z.string(),
    }),
    readOnly: false,
    async run(input, call) {
      const ofSkill = ownSkills.fileAt(input.path);
      if (ofSkill) {
        await ownSkills.propose({ ...ofSkill, text: input.content }, call.conversationId);
        return answer(waitsOnCard());
      }
      const path = pathOf(deps, input.path);
      const [shellFolder] = SHELL_FOLDER.exec(input.path) ?? [];
      if (shellFolder && !(await workspace.find(pathOf(deps, shellFolder)))) {
        const advice = 'Give a path relative to the workspace';
        throw new HoldallError('bad-request', `Only a command knows ${shellFolder}. ${advice}`);
      }
      const { bytes, isConverted } = await bytesFor(workspace, path, input.content);
      await policy.permitWrite('WriteFile', path, input.content, call);
      // An old or look-alike name is not followed: a guess must never decide what is replaced.
      const before = await workspace.find(path);
      const author = { kind: 'run', runId: call.runId } as const;
      const { size } = await workspace.write(path, bytes, author, {
        onReplace: call.onReplace,
      });
      const relation =
        before?.via === 'redirect' ? 'that had this name is now' : 'with a like name is';
      return answer(
        `${before && !before.via ? 'Replaced' : 'Created'} ${path} (${formatBytes(size)})`,
        isConverted && '[Its old encoding cannot hold this text, so it is now UTF-8.]',
        before?.via && `[The file ${relation} ${before.entry.path}, and was left as it is.]`,
      );
    },
  });
}
