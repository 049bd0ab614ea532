import { open, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import type { Question } from '#protocol/approvals';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';
import { WhisperMissing } from '../../documents/speech/speech';
import { openTemporary, temporaryPathOf } from '../../sandbox/temporary-files';
import { unlessAborted } from '../../storage/concurrency';
import { withFile } from '../../storage/durable';
import { EncodingArgument } from '../../workspace/text/text-encoding';
import type { ToolDeps } from '../deps';
import { defineTool, withNote, type Tool, type ToolCaller } from '../tool';
import { locate } from './locate';
import { presentFile } from './present-file';

export function readFileTool(deps: ToolDeps): Tool {
  const { workspace, documents, host } = deps;
  return defineTool({
    name: 'ReadFile',
    description:
      'Reads text, any document, an image or speech, in parts if long. page shows a page, slide or sheet. Opens $TMPDIR too.',
    schema: z.object({
      path: z.string(),
      startLine: z.int().min(1).optional(),
      endLine: z.int().min(1).optional(),
      page: z.int().min(1).optional(),
      picture: z.int().min(1).optional().describe('N of a [Picture N]'),
      encoding: EncodingArgument,
    }),
    readOnly: true,
    async run({ path, startLine = 1, endLine, ...wishes }, call) {
      const { signal } = call;
      if (endLine !== undefined && endLine < startLine) {
        throw new HoldallError(
          'bad-request',
          `endLine ${endLine} is before startLine ${startLine}`,
        );
      }
      const readOn = (line: number): string => `To read on, use startLine=${line}.`;
      const reading = { path, startLine, endLine, ...wishes, documents, signal, readOn };
      const present = (file: FileHandle): Promise<ToolResult> =>
        presentFile(file, reading).catch(async (error: unknown) => {
          if (!(error instanceof WhisperMissing)) throw error;
          await offerWhisper(deps, call);
          return presentFile(file, reading);
        });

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

/** Stopping the call does not stop an install that the owner has agreed to. */
async function offerWhisper({ approvals, documents }: ToolDeps, call: ToolCaller): Promise<void> {
  const { state, detail } = await documents.speech.status();
  if (state === 'unavailable') throw new HoldallError('conflict', detail);
  if (state !== 'installing') {
    const question: Question = {
      kind: 'host',
      title: 'Install Whisper on the server, to transcribe this recording?',
      detail: documents.speech.download,
      decisions: ['once', 'deny'],
    };
    if ((await approvals.ask(question, 'ReadFile', call)) === 'deny') {
      const refusal = 'The user does not want Whisper installed, so this recording cannot be read.';
      throw new HoldallError('forbidden', `${refusal} Do not try another way to do the same.`);
    }
  }
  call.onOutput?.('Installing Whisper, which takes a few minutes, once\n');
  await unlessAborted(documents.speech.install(), call.signal);
}
