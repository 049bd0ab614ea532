import { open, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';
import { EncodingArgument } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { locate, withFile } from './locate';
import { presentFile } from './present-file';
import { defineTool, withNote, type Tool } from '../tool';

export function readFileTool(deps: ToolDeps): Tool {
  const { workspace, extraction, host } = deps;
  return defineTool({
    name: 'ReadFile',
    description:
      'Reads text, a document such as PDF, Word or Excel, or an image. A long file comes in parts.',
    schema: z.object({
      path: z.string(),
      startLine: z.int().min(1).optional(),
      endLine: z.int().min(1).optional(),
      encoding: EncodingArgument,
    }),
    readOnly: true,
    async run({ path, startLine = 1, endLine, encoding }, { signal }) {
      if (endLine !== undefined && endLine < startLine) {
        throw new HoldallError(
          'bad-request',
          `endLine ${endLine} is before startLine ${startLine}`,
        );
      }
      const readOn = (line: number): string => `To read on, use startLine=${line}.`;
      const present = (file: FileHandle): Promise<ToolResult> =>
        presentFile(file, { path, startLine, endLine, encoding, extraction, signal, readOn });

      // The one place outside the workspace: where a command's long output was saved.
      if (dirname(path) === host.outputs && path.endsWith('.log')) {
        return withFile(open(join(host.outputs, basename(path))), present);
      }
      const { entry, note } = await locate(deps, path, 'file');
      return withNote(note, await withFile(workspace.open(entry.path), present));
    },
  });
}
