import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { newId } from '#protocol/schema';
import type { ToolCall } from '../../server/agent/tools/tool';
import { openToolbox, type ToolboxOptions } from '../../server/agent/tools/toolbox';
import { Workspace } from '../../server/workspace/workspace';
import { scratchFolder, testFoundation } from './foundation';

export function writeTo(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** The real tools, sandbox and Python, on a scratch workspace and with a scratch home. */
export async function testToolbox(
  options: Partial<ToolboxOptions> = {},
  foundation = testFoundation(),
  workspace = new Workspace(foundation),
) {
  const home = options.environment?.HOME ?? scratchFolder();
  const environment = { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: home, ...options.environment };
  const toolbox = await openToolbox(foundation, workspace, { ...options, environment });
  onTestFinished(() => toolbox.close());
  const at = (path: string) => join(foundation.layout.workspace, path);
  const call = (name: string, input: unknown, overrides: Partial<ToolCall> = {}) =>
    toolbox.call(name, input, {
      runId: 'run',
      callId: newId(),
      conversationId: 'conversation',
      signal: new AbortController().signal,
      ...overrides,
    });
  return {
    ...foundation,
    toolbox,
    workspace,
    home,
    at,
    call,
    run: (command: string, overrides?: Partial<ToolCall>) =>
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
