import * as z from 'zod';
import type { AgentQuestion, Plan } from '#protocol/chat-events';
import { parse } from '#protocol/schema';
import type { ToolResult } from '#protocol/tool-result';
import type { ToolName } from '#protocol/tools';
import type { ToolDefinition } from '../models/model';
import type { WriteOptions } from '../workspace/writing';

/** By the user or by a restart of the server. */
export const STOPPED = 'Stopped before it finished.';
const BOUND = /^(minimum|exclusiveMinimum|maximum|minLength|maxLength|minItems|maxItems)$/;

/** Who is calling a tool, and how to reach them while it works. */
export interface ToolCaller {
  runId: string;
  callId: string;
  /** Absent for an MCP client. */
  conversationId?: string;
  /** The project that its chat is in. */
  projectId?: string;
  signal: AbortSignal;
  /** The user typed the call as a `!command` or a `/skill`. No model chose it. */
  isDirect?: boolean;
  /** Hears of each question that did not get a yes, and of a command whose connection was blocked. */
  onUnapproved?: (why: 'stopped' | 'denied' | 'blocked') => void;
  /** Hears that a command starts, which may be long after the call if it had to ask. */
  onStart?: () => void;
  /** Gets a command's output as it appears, batched and bounded. */
  onOutput?: (text: string) => void;
  onQuestion?: (question: AgentQuestion) => void;
  onPlan?: (plan: Plan) => void;
  /** Lets a caller that has no turn to undo keep what WriteFile or EditFile replaces. */
  onReplace?: WriteOptions['onReplace'];
}

export type JsonSchema = Record<string, unknown>;

export interface Declaration {
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

export interface Tool<Input = unknown> extends Declaration {
  /** True if it changes nothing, so that no checkpoint or approval is needed. */
  readOnly: boolean;
  /** May throw: the toolbox turns every failure into a result. */
  run(this: void, input: Input, call: ToolCaller): Promise<ToolResult>;
}

interface BuiltIn<Schema extends z.ZodObject> extends Omit<Tool<z.infer<Schema>>, 'inputSchema'> {
  name: ToolName | 'AskUser' | 'ShowPlan';
  schema: Schema;
}

export function defineTool<Schema extends z.ZodObject>(tool: BuiltIn<Schema>): Tool {
  const { schema, run, ...rest } = tool;
  const inputSchema = z.toJSONSchema(schema, { io: 'input' });
  return {
    ...rest,
    inputSchema,
    run: (input, call) => run(parse(schema, asMeant(input, inputSchema)) as z.infer<Schema>, call),
  };
}

/** As a model gets it. Bounds cost tokens in every request, and a call that breaks one is told so. */
export function definitionOf({ name, description, inputSchema }: Declaration): ToolDefinition {
  // Some OpenAI-compatible servers refuse a keyword that they do not know.
  const text = JSON.stringify({ ...inputSchema, $schema: undefined }, (key, value: unknown) =>
    BOUND.test(key) && typeof value === 'number' ? undefined : value,
  );
  return { name, description, parameters: JSON.parse(text) as JsonSchema };
}

/** A successful result from its parts, leaving out those that are empty. */
export function answer(...parts: (string | false | undefined)[]): ToolResult {
  return { text: parts.filter(Boolean).join('\n'), isError: false };
}

export function waitsOnCard(what = 'It'): string {
  return `[${what} waits on a card in Holdall, and has no effect until the user accepts it.]`;
}

export function withNote(note: string | undefined, result: ToolResult): ToolResult {
  return note ? { ...result, text: `${note}\n${result.text}` } : result;
}

/** Many models send null for a parameter that they mean to leave out, and some quote every value. */
function asMeant(input: unknown, { properties = {} }: z.core.JSONSchema.BaseSchema): unknown {
  if (typeof input !== 'object' || Array.isArray(input)) return input ?? {};
  const unquoted = (name: string, value: unknown): unknown => {
    const property = properties[name];
    const type = typeof property === 'object' ? property.type : undefined;
    if (typeof value !== 'string') return value;
    if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
    const wantsNumber = type === 'integer' || type === 'number';
    return wantsNumber && /^-?\d+(\.\d+)?$/.test(value.trim()) ? Number(value) : value;
  };
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([name, value]) => [name, unquoted(name, value)]));
}
