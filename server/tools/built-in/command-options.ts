import * as z from 'zod';
import type { ToolResult } from '#protocol/tool-result';
import type { Command } from '../run-command';
import type { ToolDeps } from '../deps';
import { locate } from './locate';
import { withNote, type ToolCaller } from '../tool';

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 43_200;

/** The parameters that RunPython and ExecuteCommand share. */
export const CommandOptions = z.object({
  workingDirectory: z.string().optional(),
  timeoutSeconds: z
    .number()
    .positive()
    .max(MOST_SECONDS, `A command may run for at most ${MOST_SECONDS} seconds, which is 12 hours`)
    .optional()
    .describe(`Default ${DEFAULT_SECONDS}, at most ${MOST_SECONDS}`),
});

export async function runWithOptions(
  deps: ToolDeps,
  command: Omit<Command, 'workingDirectory' | 'timeoutSeconds'>,
  { workingDirectory = '', timeoutSeconds = DEFAULT_SECONDS }: z.infer<typeof CommandOptions>,
  call: ToolCaller,
): Promise<ToolResult> {
  const { entry, note } = await locate(deps, workingDirectory, 'folder');
  const options = { workingDirectory: entry.path, timeoutSeconds };
  return withNote(note, await deps.commands.run({ ...command, ...options }, call));
}
