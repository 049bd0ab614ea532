import { resolve } from 'node:path';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { withFile } from '../../storage/durable';
import type { ToolDeps } from '../deps';
import { MANIFEST_FILE } from '../skills/manifest';
import { bundledFiles, openSkillFile } from '../skills/skills';
import { answer, defineTool, type Tool } from '../tool';
import { presentFile } from './present-file';

const MOST_FILES = 100;

export function readSkillTool({ skills, documents }: ToolDeps): Tool {
  return defineTool({
    name: 'ReadSkill',
    description: "Reads a skill's instructions, or with path one of its files.",
    schema: z.object({
      name: z.string(),
      path: z.string().optional(),
    }),
    readOnly: true,
    async run(input, { signal, isDirect }) {
      const { name, folder, isManual } = await skills.find(input.name.replace(/^\//, ''));
      const path = input.path || MANIFEST_FILE;
      if (isManual && !isDirect && resolve(folder, path) === resolve(folder, MANIFEST_FILE)) {
        throw new HoldallError('forbidden', `Only the user starts this skill, with /${name}`);
      }
      const readOn = (line: number): string =>
        `To read on, run sed -n '${line},+500p' on ${resolve(folder, path)}`;
      const content = await withFile(openSkillFile(folder, path), (file) =>
        presentFile(file, { path, documents, signal, readOn }),
      );
      if (path !== MANIFEST_FILE) return content;
      const files = (await bundledFiles(folder)).slice(0, MOST_FILES);
      return answer(
        content.text,
        `\n[This skill's folder is ${folder}. Commands can read it and run its scripts from there.]`,
        files.length > 0 && `[Bundled files: ${files.join(', ')}]`,
      );
    },
  });
}
