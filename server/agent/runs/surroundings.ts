import type { Attachment, AttachmentRef } from '#protocol/attachments';
import type { Emitter } from '#protocol/emitter';
import type { TurnChanges, UndoResult } from '#protocol/files';
import type { Turn } from '../../workspace/checkpoints/checkpoints';
import type { WorkspaceReader } from '../../workspace/reader';
import type { Approvals } from '../approvals';
import type { Tool, ToolCall, ToolResult } from '../tools/tool';

/** As much of the rest of the server as a run uses. */
export interface Surroundings {
  workspace: WorkspaceReader;
  attachments: { resolve(ref: AttachmentRef): Promise<Attachment> };
  checkpoints: {
    begin(runId: string): Turn;
    changesOf(runId: string): Promise<TurnChanges>;
    undone: Emitter<{ runId: string; result: UndoResult }>;
  };
  toolbox: {
    tools: readonly Tool[];
    approvals: Pick<Approvals, 'pending' | 'changed'>;
    call(name: string, input: unknown, call: ToolCall): Promise<ToolResult>;
    describeEnvironment(): Promise<string>;
  };
}
