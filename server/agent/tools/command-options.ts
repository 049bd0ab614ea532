import * as z from 'zod';
import type { Command } from '../sandbox/commands';
import type { ToolContext } from './context';
import { locate } from './locate';
import { withNote, type ToolCall, type ToolResult } from './tool';

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 600;

/** The parameters that RunPython and ExecuteCommand share. */
export const CommandOptions = z.object({
  workingDirectory: z.string().optional().describe('A workspace folder. Default: the workspace'),
  timeoutSeconds: z
    .number()
    .positive()
    .optional()
    .describe(`Default ${DEFAULT_SECONDS}, at most ${MOST_SECONDS}`),
});

export async function runWithOptions(
  context: ToolContext,
  command: Omit<Command, 'workingDirectory' | 'timeoutSeconds'>,
  { workingDirectory = '', timeoutSeconds = DEFAULT_SECONDS }: z.infer<typeof CommandOptions>,
  call: ToolCall,
): Promise<ToolResult> {
  const { entry, note } = await locate(context, workingDirectory, 'folder');
  const options = {
    workingDirectory: entry.path,
    timeoutSeconds: Math.min(timeoutSeconds, MOST_SECONDS),
  };
  return withNote(note, await context.commands.run({ ...command, ...options }, call));
}
