import * as z from 'zod';
import { CommandOptions, commandRunner } from './command-options';
import type { ToolDeps } from '../deps';
import { defineTool, type Tool } from '../tool';

export function executeCommandTool(deps: ToolDeps): Tool {
  const run = commandRunner(deps);
  return defineTool({
    name: 'ExecuteCommand',
    description:
      'Runs bash, such as mv to rename, in a new shell with no input. Background processes end with it.',
    schema: z.object({ command: z.string().min(1), ...CommandOptions.shape }),
    readOnly: false,
    run: ({ command, ...options }, call) =>
      run({ tool: 'ExecuteCommand', command, shownAs: command }, options, call),
  });
}
