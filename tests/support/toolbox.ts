import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { newId } from '#protocol/schema';
import { Documents } from '../../server/documents/documents';
import { Projects } from '../../server/projects/projects';
import type { AfterStepDeps } from '../../server/tools/after-step';
import type { ToolCaller } from '../../server/tools/tool';
import { openToolbox } from '../../server/tools/toolbox';
import type { HostOptions } from '../../server/sandbox/host';
import { Workspace } from '../../server/workspace/workspace';
import { scratchFolder, testCoreDeps } from './core-deps';
import { NO_OBSERVER } from './no-observer';

const NO_HISTORY: AfterStepDeps['checkpoints'] = {
  step: async (_, call) => ({ result: await call(), written: [] }),
};

function withoutHistory(workspace: Workspace) {
  workspace.catalogue.observer = NO_OBSERVER;
  return workspace;
}

export function writeTo(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** The real tools, sandbox and Python, on a scratch workspace and with a scratch home. */
export async function testToolbox(
  options: Partial<HostOptions> = {},
  core = testCoreDeps(),
  workspace = withoutHistory(new Workspace(core)),
  checkpoints = NO_HISTORY,
  projects = new Projects(core, workspace),
) {
  const home = options.environment?.HOME ?? scratchFolder();
  const environment = { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: home, ...options.environment };
  const documents = new Documents(core);
  onTestFinished(() => documents.close());
  const toolbox = await openToolbox(
    core,
    { projects, documents, checkpoints },
    { ...options, environment },
  );
  onTestFinished(() => toolbox.close());
  const at = (path: string) => join(core.layout.workspace, path);
  const call = (name: string, input: unknown, overrides: Partial<ToolCaller> = {}) =>
    toolbox.call(name, input, {
      runId: 'run',
      callId: newId(),
      conversationId: 'conversation',
      signal: new AbortController().signal,
      ...overrides,
    });
  return {
    ...core,
    documents,
    toolbox,
    workspace,
    projects,
    home,
    at,
    call,
    run: (command: string, overrides?: Partial<ToolCaller>) =>
      call('ExecuteCommand', { command }, overrides),
    put: (path: string, content: string | Uint8Array) => writeTo(at(path), content),
    read: (path: string) => readFileSync(at(path), 'utf8'),
    /** Waits for the one open question. */
    async question() {
      await expect.poll(() => toolbox.approvals.pending()).toHaveLength(1);
      return toolbox.approvals.pending()[0]!;
    },
  };
}
