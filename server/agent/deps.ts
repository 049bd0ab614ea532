import type { Emitter } from '#protocol/emitter';
import type { TurnChanges, UndoResult } from '#protocol/history';
import type { ToolResult } from '#protocol/tool-result';
import type { Recording } from '../history/checkpoints';
import type { Projects } from '../projects/projects';
import type { Uploads } from '../uploads/uploads';
import type { Attachments } from '../workspace/index/attachments';
import type { WorkspacePath } from '../workspace/path';
import type { WorkspaceReader } from '../workspace/reader';
import type { Approvals } from '../tools/approvals';
import type { Findings } from '../tools/findings';
import type { Proposals } from '../tools/proposals/proposals';
import type { Tool, ToolCaller } from '../tools/tool';

/** As much of the rest of the server as a run uses. */
export interface AgentDeps {
  workspace: WorkspaceReader;
  projects: Projects;
  attachments: Attachments;
  uploads: Pick<Uploads, 'receiveWhole'>;
  checkpoints: {
    begin(runId: string, about: { folder?: WorkspacePath }): Recording;
    changesOf(runId: string): Promise<TurnChanges>;
    undone: Emitter<{ runId: string; result: UndoResult }>;
  };
  toolbox: {
    forChats(): readonly Tool[];
    mcpServers: { prepare(): Promise<void> };
    approvals: Pick<Approvals, 'pending' | 'changed'>;
    proposals: Pick<Proposals, 'acceptedText' | 'isWaiting'>;
    findings: Pick<Findings, 'addTo'>;
    call(name: string, input: unknown, call: ToolCaller): Promise<ToolResult>;
    describeEnvironment(projectId?: string): Promise<string>;
  };
}
