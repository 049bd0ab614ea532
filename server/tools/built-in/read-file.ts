import { open, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';
import { openTemporary, temporaryPathOf } from '../../sandbox/temporary-files';
import { EncodingArgument } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { locate, withFile } from './locate';
import { presentFile } from './present-file';
import { defineTool, withNote, type Tool } from '../tool';

export function readFileTool(deps: ToolDeps): Tool {
  const { workspace, documents, host } = deps;
  return defineTool({
    name: 'ReadFile',
    description:
      'Reads text, any document, an image or speech, in parts if long. page shows a page. Opens $TMPDIR too.',
    schema: z.object({
      path: z.string(),
      startLine: z.int().min(1).optional(),
      endLine: z.int().min(1).optional(),
      page: z.int().min(1).optional(),
      encoding: EncodingArgument,
    }),
    readOnly: true,
    async run({ path, startLine = 1, endLine, page, encoding }, { signal }) {
      if (endLine !== undefined && endLine < startLine) {
        throw new HoldallError(
          'bad-request',
          `endLine ${endLine} is before startLine ${startLine}`,
        );
      }
      const readOn = (line: number): string => `To read on, use startLine=${line}.`;
      const present = (file: FileHandle): Promise<ToolResult> =>
        presentFile(file, { path, startLine, endLine, page, encoding, documents, signal, readOn });

      // The two places outside the workspace: commands' long outputs, and their temporary files.
      if (dirname(path) === host.outputs && path.endsWith('.log')) {
        return withFile(open(join(host.outputs, basename(path))), present);
      }
      const temporary = temporaryPathOf(host, path);
      if (temporary) return withFile(openTemporary(host, temporary), present);
      const { entry, note } = await locate(deps, path, 'file');
      return withNote(note, await withFile(workspace.open(entry.path), present));
    },
  });
}
