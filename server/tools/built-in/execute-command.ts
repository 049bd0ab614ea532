import * as z from 'zod';
import { CommandOptions, runWithOptions } from './command-options';
import type { ToolDeps } from '../deps';
import { defineTool, type Tool } from '../tool';

export function executeCommandTool(deps: ToolDeps): Tool {
  return defineTool({
    name: 'ExecuteCommand',
    description:
      'Runs a bash command and returns its output and exit code. Each call is a new shell with no ' +
      'input, and its background processes end with it. Long output is cut to its head and tail, ' +
      'with the path of the rest.',
    schema: z.object({ command: z.string().min(1), ...CommandOptions.shape }),
    readOnly: false,
    run: ({ command, ...options }, call) =>
      runWithOptions(deps, { tool: 'ExecuteCommand', command, shownAs: command }, options, call),
  });
}
