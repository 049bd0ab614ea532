import type * as z from 'zod';
import type { ToolResult } from '#protocol/tool-result';
import type { ToolName } from '#protocol/tools';
import type { WriteOptions } from '../workspace/writing';

/** By the user or by a restart of the server. */
export const STOPPED = 'Stopped before it finished.';

/** Who is calling a tool, and how to reach them while it works. */
export interface ToolCaller {
  runId: string;
  callId: string;
  /** Absent for an MCP client. */
  conversationId?: string;
  signal: AbortSignal;
  /** The user typed the call as a `!command`, and so reads its result in place of a model. */
  isDirect?: boolean;
  /** Hears of each question about the call that did not get a yes. */
  onUnapproved?: (why: 'stopped' | 'denied') => void;
  /** Hears that a command starts, which may be long after the call if it had to ask. */
  onStart?: () => void;
  /** Gets a command's output as it appears, batched and bounded. */
  onOutput?: (text: string) => void;
  /** Lets a caller that has no turn to undo keep what WriteFile or EditFile replaces. */
  onReplace?: WriteOptions['onReplace'];
}

export interface Tool<Schema extends z.ZodObject = z.ZodObject> {
  name: ToolName;
  description: string;
  schema: Schema;
  /** True if it changes nothing, so that no checkpoint or approval is needed. */
  readOnly: boolean;
  /** May throw: the toolbox turns every failure into a result. */
  run(input: z.infer<Schema>, call: ToolCaller): Promise<ToolResult>;
}

export function defineTool<Schema extends z.ZodObject>(tool: Tool<Schema>): Tool {
  return tool;
}

/** A successful result from its parts, leaving out those that are empty. */
export function answer(...parts: (string | false | undefined)[]): ToolResult {
  return { text: parts.filter(Boolean).join('\n'), isError: false };
}

export function withNote(note: string | undefined, result: ToolResult): ToolResult {
  return note ? { ...result, text: `${note}\n${result.text}` } : result;
}
