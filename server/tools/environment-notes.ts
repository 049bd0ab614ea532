import type { ToolSettings } from '#protocol/tools';
import type { Host } from '../sandbox/host';
import { runnable } from '../sandbox/launch';
import { TOOLKIT_MODULES } from '../sandbox/python/toolkit';
import type { Runtime } from '../sandbox/status';
import type { ToolDeps } from './deps';

/** Those that a model would not take for granted, and that spare it a job in code. Not
 * LibreOffice, which needs a socket file and so does not start in the sandbox. */
const USEFUL_PROGRAMS =
  'git curl jq rg sqlite3 zip unzip 7z ffmpeg magick convert pandoc pdftotext qpdf tesseract';

/** What a model needs to know about this machine. Stable between turns, so that it caches. */
export async function describeEnvironment(deps: ToolDeps): Promise<string> {
  const runtime = await deps.runtime();
  const { project } = deps.workspace;
  const notes = [
    project &&
      `This chat is in the project ${JSON.stringify(project.name)}, whose folder is all of your workspace. For any other file, ask the user to attach it.`,
    commandNotes(runtime, deps.policy.settings()),
    programNotes(deps.host, runtime, deps.policy.settings()),
    pythonNotes(runtime),
  ];
  return [notes.filter(Boolean).join('\n'), await skillNotes(deps)].filter(Boolean).join('\n\n');
}

function commandNotes({ status }: Runtime, settings: ToolSettings): string {
  const { allowedHosts, readableFolders, approvalMode } = settings;
  const sandboxed = [
    'Commands run in a sandbox: they can write only to the workspace and their scratch folders.',
    ...(readableFolders.length > 0 ? [`They can also read ${readableFolders.join(', ')}.`] : []),
    `Network hosts allowed: ${allowedHosts.join(', ') || 'none'}. Trying another asks the user.`,
  ];
  const unsandboxed = [
    "No sandbox works here, so commands run with the user's own rights and each needs approval.",
    'Stay inside the workspace, and prefer the file tools.',
  ];
  const strict = approvalMode === 'strict' ? ['The user approves every write and command.'] : [];
  return [...(status.sandbox.works ? sandboxed : unsandboxed), ...strict].join(' ');
}

function programNotes(host: Host, { status }: Runtime, settings: ToolSettings): string {
  const reach = { hosts: [], readable: settings.readableFolders };
  const found = runnable(host, status.sandbox.works && reach, USEFUL_PROGRAMS.split(' '));
  return `The system is ${process.platform}, with ${['node', ...found].join(', ')}.`;
}

function pythonNotes({ python, status }: Runtime): string {
  if (!python) return `Python is not available: ${status.python.detail}`;
  const toolkit = Object.values(TOOLKIT_MODULES).join(', ');
  return `Python ${python.version} can import ${toolkit}. pip install adds others for good.`;
}

async function skillNotes(deps: ToolDeps): Promise<string> {
  const skills = (await deps.skills.scan()).skills.filter(({ isManual }) => !isManual);
  if (skills.length === 0) return '';
  return [
    'Skills. When one fits the task, give ReadSkill its name, and follow it:',
    ...skills.map(({ name, description }) => `- ${name}: ${description}`),
  ].join('\n');
}
