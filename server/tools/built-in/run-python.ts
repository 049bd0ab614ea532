import { isAbsolute, join, normalize } from 'node:path';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import type { Command } from '../run-command';
import { quote } from '../../sandbox/shell';
import { CommandOptions, commandRunner } from './command-options';
import type { ToolDeps } from '../deps';
import { locate } from './locate';
import { defineTool, withNote, type Tool } from '../tool';

type Program = Pick<Command, 'tool' | 'command' | 'files' | 'shownAs' | 'runsScript'> & {
  note?: string;
};

export function runPythonTool(deps: ToolDeps): Tool {
  const runCommand = commandRunner(deps);
  return defineTool({
    name: 'RunPython',
    description:
      'Runs Python code, or the script at scriptPath, in a new process. Print what you need.',
    schema: z.object({
      code: z.string().optional(),
      scriptPath: z.string().optional(),
      ...CommandOptions.shape,
    }),
    readOnly: false,
    async run({ code = '', scriptPath = '', ...options }, call) {
      if (Boolean(code) === Boolean(scriptPath)) {
        throw new HoldallError('bad-request', 'Give either code or scriptPath, and not both');
      }
      const { python, sandbox } = (await deps.runtime()).status;
      if (!python.works) {
        throw new HoldallError('not-found', `Python is not available: ${python.detail}`);
      }
      const program = code
        ? inlineProgram(code, sandbox.works)
        : await scriptProgram(deps, scriptPath);
      return withNote(program.note, await runCommand(program, options, call));
    },
  });
}

/** From a file, so that tracebacks quote their lines and `multiprocessing` works. */
function inlineProgram(code: string, isSandboxed: boolean): Program {
  // Without a sandbox, a module that the agent wrote must not ride on code that the user approved.
  const modules = isSandboxed ? 'PYTHONPATH="$PWD" ' : '';
  return {
    tool: 'RunPython',
    command: `${modules}exec python "$HOLDALL_JOB/__main__.py"`,
    files: { '__main__.py': code },
    shownAs: `# Python\n${code}`,
  };
}

async function scriptProgram(deps: ToolDeps, scriptPath: string): Promise<Program> {
  const at = (path: string, note?: string): Program => {
    const command = `python ${quote(path)}`;
    return { tool: 'RunPython', command, shownAs: command, runsScript: true, note };
  };
  if (isAbsolute(scriptPath)) {
    const { skills } = await deps.skills.scan();
    const path = normalize(scriptPath);
    if (skills.some(({ folder }) => isWithin(path, folder))) return at(path);
  }
  const { entry, note } = await locate(deps, scriptPath, 'file');
  return at(join(deps.host.workspace, entry.path), note);
}
