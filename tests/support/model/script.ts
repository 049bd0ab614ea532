// What a test sees of a request and says in reply, the same for every wire format.
import type { IncomingHttpHeaders } from 'node:http';

export interface SeenImage {
  mediaType: string;
  bytes: Buffer;
}

export interface SeenMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  images?: SeenImage[];
  reasoning?: string;
  calls?: { id: string; name: string }[];
  /** Of a tool message: the call that it answers. */
  callId?: string;
}

export interface SeenPrompt {
  system: string;
  tools: string[];
  messages: SeenMessage[];
}

export interface SeenRequest extends SeenPrompt {
  /** The text of the last user message. */
  prompt: string;
  /** The texts of the tool results since the model last spoke, in order. */
  results: string[];
  images: SeenImage[];
  /** The text of every message. */
  everything: string;
  tokens: number;
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
}

export interface Answer {
  reasoning?: string;
  text?: string;
  /** A string as input goes out as it is, valid JSON or not. */
  calls?: { name: string; input: object | string }[];
  /** The stream stays open after the text until this settles. */
  hold?: Promise<unknown>;
  /** After the text, and for ever: more text, or only comments and empty pieces. */
  endless?: 'text' | 'keep-alives';
  /** After the text: the socket dies, the stream just ends, or an error event arrives. */
  fault?: 'cut' | 'end' | 'overloaded';
  /** The reply ran into the output limit. */
  truncated?: boolean;
  /** After the calls: the provider's filter ends the reply, or the model declines in a field for that. */
  refused?: 'filter' | 'model';
  /** In the chat and Gemini formats: a reason of the server's own for ending. */
  finish?: string;
}

export const DECLINED = 'I cannot help with that.';

export interface Refusal {
  status: number;
  message: string;
  headers?: Record<string, string>;
  /** In place of the format's usual body. */
  body?: unknown;
}

/** A string is short for `{ text }`. */
export type Reply = string | Answer | Refusal;
export type Step = Reply | ((request: SeenRequest) => Reply | Promise<Reply>);

/** How one server differs from the next. */
export interface Traits {
  contextTokens: number;
  /** The server whose ways it has, as far as they are known. Without, it tells no context size. */
  posesAs?: 'Anthropic' | 'Ollama' | 'llama.cpp' | 'LM Studio' | 'OpenRouter' | 'vLLM';
  /** Whether it drops the oldest messages of a long prompt in silence. As Ollama it always does. */
  cutsPrompts: boolean;
  /** Whether a prompt that is still too long is cut to half the context, as by newer Ollama. */
  halvesPrompts?: boolean;
  takesImages: boolean;
  /**
   * `required`: a tool call must come back with `reasoning_content`, as at DeepSeek. `refused`: it
   * must not, as at Groq. `details`: with `reasoning_details`, as at OpenRouter. `signed`: with its
   * thought signature, as at Gemini. `renamed`: it goes both ways as `reasoning`, as at Ollama.
   */
  reasoning: 'optional' | 'required' | 'refused' | 'details' | 'signed' | 'renamed';
  /** Whether the Anthropic format takes `thinking: {type: "adaptive"}`. */
  adaptiveThinking: boolean;
  /** Whether the chat format takes a user message right after a tool result. Mistral does not. */
  userAfterTool: boolean;
  /** Whether the chat format takes `cache_control`, as at OpenRouter. */
  cachesOnRequest: boolean;
  /** How tool calls stream in the chat format. */
  dialect: 'standard' | 'no-index' | 'no-id' | 'same-index' | 'late-name' | 'fresh-ids';
}

/** Thrown for a request that the real provider would turn down. */
export class Rejection extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}

export function check(condition: unknown, message: string, status?: number): asserts condition {
  if (!condition) throw new Rejection(message, status);
}

export interface WireFormat {
  /** Throws a `Rejection` where the provider would. */
  read(body: unknown, headers: IncomingHttpHeaders, traits: Traits): SeenPrompt;
  /** The events up to the end of the text, and those after it. */
  write(answer: Answer, request: SeenRequest, traits: Traits): [object[], (object | string)[]];
  error(status: number, message: string): object;
  tooLong(tokens: number, traits: Traits): string;
}

/** Streams arrive in pieces that respect neither words nor JSON. */
export function pieces(text = ''): string[] {
  return text.match(text.length > 2000 ? /.{1,500}/gsu : /.{1,12}/gsu) ?? [];
}

export function argumentsOf(input: object | string): string {
  return typeof input === 'string' ? input : JSON.stringify(input);
}

export function outputTokens(answer: Answer): number {
  return Math.ceil(JSON.stringify(answer).length / 4);
}

const MAGIC: Record<string, string> = {
  'image/png': '89504e47',
  'image/jpeg': 'ffd8ff',
  'image/gif': '474946',
  'image/webp': '52494646',
};

export function readImage(mediaType: string, base64: string): SeenImage {
  const bytes = Buffer.from(base64, 'base64');
  const magic = MAGIC[mediaType];
  check(magic && bytes.toString('hex', 0, 4).startsWith(magic), 'Could not process image');
  check(base64.length <= 5 * 1024 * 1024, 'image exceeds 5 MB maximum');
  return { mediaType, bytes };
}

export function readDataUrl(url: string): SeenImage {
  const [, mediaType = '', base64 = ''] = /^data:(.+?);base64,(.*)$/s.exec(url) ?? [];
  return readImage(mediaType, base64);
}

/** Every provider wants each call answered at once, and no answer without a call. */
export function checkPairing(messages: SeenMessage[]): void {
  const open = new Set<string>();
  for (const { role, callId = '', calls = [] } of messages) {
    if (role === 'tool') check(open.delete(callId), `Tool result ${callId} answers no call`);
    else check(open.size === 0, `Tool calls were found without results: ${[...open].join()}`);
    for (const { id } of calls) open.add(id);
  }
  check(open.size === 0, `Tool calls were found without results: ${[...open].join()}`);
}
