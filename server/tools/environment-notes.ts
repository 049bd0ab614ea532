import type { ToolSettings } from '#protocol/tools';
import { installedPackages } from '../sandbox/python/environment';
import type { ToolDeps } from './deps';
import type { Runtime } from '../sandbox/status';

const MOST_PACKAGES = 300;

/** What a model needs to know about this machine. Stable between turns, so that it caches. */
export async function describeEnvironment(deps: ToolDeps): Promise<string> {
  const runtime = await deps.runtime();
  const sections = [
    commandNotes(runtime, deps.policy.settings()),
    await skillNotes(deps),
    // Last, as it is long and MCP clients may cut a server's instructions short.
    await pythonNotes(runtime),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function commandNotes({ status }: Runtime, { allowedHosts, approvalMode }: ToolSettings): string {
  const sandboxed = [
    'Commands run in a sandbox. Only what they write to the workspace, $HOME and $TMPDIR lasts,',
    "and the user sees only the workspace. The user's own home is hidden.",
    `Network hosts allowed: ${allowedHosts.join(', ') || 'none'}.`,
    'Any other is refused, the user is asked about it, and the result says whether to run again.',
  ];
  const unsandboxed = [
    "No sandbox works here, so commands run with the user's own rights and each needs approval.",
    'Stay inside the workspace, and prefer the file tools where they will do.',
  ];
  return [
    '## Commands',
    `The system is ${process.platform}. Paths are relative to the workspace, the working folder.`,
    (status.sandbox.works ? sandboxed : unsandboxed).join(' '),
    ...(approvalMode === 'strict' ? ['The user approves every write and command.'] : []),
  ].join('\n');
}

async function pythonNotes({ python, status }: Runtime): Promise<string> {
  if (!python) return `## Python\nNot available: ${status.python.detail}`;
  const packages = await installedPackages(python);
  const listed = packages.slice(0, MOST_PACKAGES).join(', ') || 'only the standard library';
  return [
    '## Python',
    `Python ${python.version}, as RunPython and as \`python\` in commands.`,
    'What you add with `pip install` stays installed.',
    `Installed: ${listed}${packages.length > MOST_PACKAGES ? ', and more (see pip list)' : ''}.`,
  ].join('\n');
}

async function skillNotes(deps: ToolDeps): Promise<string> {
  const { skills } = await deps.skills.list();
  if (skills.length === 0) return '';
  return [
    '## Skills',
    'When one fits the task, or a message starts with /NAME, call ReadSkill first and follow it.',
    ...skills.map(({ name, description }) => `- ${name}: ${description}`),
  ].join('\n');
}
