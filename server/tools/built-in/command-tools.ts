import { isAbsolute, join, normalize } from 'node:path';
import * as z from 'zod';
import { HoldallError } from '#protocol/errors';
import { isWithin } from '#protocol/paths';
import type { ToolResult } from '#protocol/tool-result';
import { quote } from '../../sandbox/shell';
import type { ToolDeps } from '../deps';
import { Commands, type Command } from '../run-command';
import { defineTool, withNote, type Tool, type ToolCaller } from '../tool';
import { locate } from './locate';

type Program = Pick<Command, 'tool' | 'command' | 'files' | 'shownAs' | 'runsScript'> & {
  note?: string;
};

const DEFAULT_SECONDS = 120;
const MOST_SECONDS = 43_200;

const CommandOptions = z.object({
  workingDirectory: z.string().optional(),
  timeoutSeconds: z
    .number()
    .positive()
    .max(MOST_SECONDS, `A command may run for at most ${MOST_SECONDS} seconds, which is 12 hours`)
    .optional()
    .describe(`Default ${DEFAULT_SECONDS}`),
});

/** RunPython and ExecuteCommand. */
export function commandTools(deps: ToolDeps): Tool[] {
  const commands = new Commands(deps);

  async function runCommand(
    program: Program,
    { workingDirectory = '', timeoutSeconds = DEFAULT_SECONDS }: z.infer<typeof CommandOptions>,
    call: ToolCaller,
  ): Promise<ToolResult> {
    const { entry, note } = await locate(deps, workingDirectory, 'folder');
    const options = { workingDirectory: entry.path, timeoutSeconds };
    return withNote(note, await commands.run({ ...program, ...options }, call));
  }

  const runPython = defineTool({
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
  const executeCommand = defineTool({
    name: 'ExecuteCommand',
    description:
      'Runs bash, such as mv to rename, in a new shell with no input. Background processes end with it.',
    schema: z.object({ command: z.string().min(1), ...CommandOptions.shape }),
    readOnly: false,
    run: ({ command, ...options }, call) =>
      runCommand({ tool: 'ExecuteCommand', command, shownAs: command }, options, call),
  });
  return [runPython, executeCommand];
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
