// A model as the run loop knows it, whatever the provider.
import type { LanguageModelV3Message } from '@ai-sdk/provider';
import type { TokenUse, ToolCall } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import type { ToolResult } from '#protocol/tool-result';

export interface UserMessage {
  role: 'user';
  text: string;
}

export interface AssistantMessage {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  usage?: TokenUse;
  /** The length of the request's instructions and tools, which `usage` counts too. */
  preambleChars?: number;
  /** The reply with its reasoning, signatures and call ids. Only its `source` gets it back. */
  native?: { id: string; source: string; message: NativeReply };
}

export interface ToolMessage extends ToolResult {
  role: 'tool';
  callId: string;
  name: string;
}

/** Stored as JSON, so a field may be added but never changed. */
export type ModelMessage = UserMessage | AssistantMessage | ToolMessage;
export type NativeReply = Extract<LanguageModelV3Message, { role: 'assistant' }>;

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: object;
}

export interface ModelRequest {
  system: string;
  tools: ToolDefinition[];
  messages: ModelMessage[];
}

export interface Reply {
  message: AssistantMessage;
  reasoning: string;
  finish: 'complete' | 'output-limit' | 'call-as-text';
  /** The size of the context as it was known for this request. */
  contextTokens?: number;
}

export type ModelEvent =
  | { type: 'text-delta' | 'reasoning-delta'; text: string }
  | { type: 'call-forming'; name: string }
  | { type: 'waiting'; text: string; until?: number }
  | { type: 'note'; text: string };

export interface Listener {
  signal: AbortSignal;
  onEvent: (event: ModelEvent) => void;
  /** Hears of each request that the provider will charge for, also of one that broke off. */
  onUsage?: (usage: TokenUse) => void;
}

export interface Model {
  readonly name: string;
  readonly config: { baseUrl: string; model: string };
  /** Shrinks when the server turns out to take less. */
  readonly contextTokens: number;
  /** Where the context is small: how the user can raise it. */
  readonly contextAdvice: string | undefined;
  /** Asks the server how much context it has now. A server that does not tell is no failure. */
  prepare(listener: Listener): Promise<void>;
  /** What gives a request's price in dollars, if that is known. Ask after `prepare`. */
  listedPrice(): Promise<((usage: TokenUse) => number | undefined) | undefined>;
  /** Goes back to the size that the user has set. */
  forgetContextSize(): void;
  /** Retries where that helps. Otherwise throws `model-failed`, or the signal's reason. */
  respond(request: ModelRequest, listener: Listener): Promise<Reply>;
}

export class ContextOverflow extends HoldallError {
  constructor(
    detail: string,
    advice = 'Use a model with a larger context window, or start a new chat.',
  ) {
    super('model-failed', `This is more than the model can hold at once. ${advice} (${detail})`);
  }
}
