import * as z from 'zod';
import type { ToolResult } from '#protocol/tool-result';
import { Commands, type Command } from '../run-command';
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
    .describe(`Default ${DEFAULT_SECONDS}`),
});

type RunWithOptions = (
  command: Omit<Command, 'workingDirectory' | 'timeoutSeconds'>,
  options: z.infer<typeof CommandOptions>,
  call: ToolCaller,
) => Promise<ToolResult>;

export function commandRunner(deps: ToolDeps): RunWithOptions {
  const commands = new Commands(deps);
  return async (command, { workingDirectory = '', timeoutSeconds = DEFAULT_SECONDS }, call) => {
    const { entry, note } = await locate(deps, workingDirectory, 'folder');
    const options = { workingDirectory: entry.path, timeoutSeconds };
    return withNote(note, await commands.run({ ...command, ...options }, call));
  };
}
