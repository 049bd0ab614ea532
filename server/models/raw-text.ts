// A server that lacks the parser for its model passes on reasoning and tool calls as plain text.
import type { LanguageModelV3StreamPart } from '@ai-sdk/provider';
import * as z from 'zod/mini';
import { newId } from '#protocol/schema';
import type { Listener, ModelRequest, NativeReply, Reply } from './model';
import { readReply } from './reply-stream';

type Content = NativeReply['content'];

const [OPEN, CLOSE] = ['<think>', '</think>'];
/** Where the prompt ended with the opening tag. One within a sentence or in quotes is no tag. */
const UNOPENED_THINKING = /^((?:(?!<think>).)*?)(?:(?<![ `'"])|(?=<\/think>\n))<\/think>\s*(.*)$/s;
const CALL_START = /(?<!`)(<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)/;
const CALL_MARKS = /<\/?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|^```\w*$/gm;
const ANY_CALL =
  /(?<!`)(<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|invoke name=|tool▁call)|"name":\s*"\w+",\s*"(arguments|parameters)":.*\}[\s\]`]*$/s;

const Input = z.optional(z.record(z.string(), z.unknown()));
const Calls = z.array(z.object({ name: z.string(), arguments: Input, parameters: Input }));

export async function readRawReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  source: string,
  onEvent: Listener['onEvent'],
  request: ModelRequest,
): Promise<Reply> {
  const tidy = (content: Content): Content => withPartsApart(content, request);
  const reply = await readReply(withThinkingApart(stream), source, onEvent, tidy);
  const { text, calls } = reply.message;
  const isMiswritten =
    reply.finish === 'complete' && calls.length === 0 && looksLikeCall(text, request);
  return isMiswritten ? { ...reply, finish: 'call-as-text' } : reply;
}

/** Streams what stands between a leading `<think>` and its end as reasoning. */
async function* withThinkingApart(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
): AsyncGenerator<LanguageModelV3StreamPart> {
  let state: 'start' | 'thinking' | 'answer' = 'start';
  let [held, id] = ['', ''];
  for await (const part of stream) {
    if (part.type === 'finish' && held) {
      yield { type: state === 'thinking' ? 'reasoning-delta' : 'text-delta', id, delta: held };
    }
    if (part.type !== 'text-delta' || state === 'answer') {
      yield part;
      continue;
    }
    [held, id] = [held + part.delta, part.id];
    if (state === 'start' && held.trimStart().startsWith(OPEN)) {
      [state, held] = ['thinking', held.trimStart().slice(OPEN.length)];
    }
    if (state === 'start' && OPEN.startsWith(held.trimStart())) continue;
    if (state === 'thinking') {
      const at = held.indexOf(CLOSE);
      const end = at < 0 ? Math.max(0, held.length - CLOSE.length) : at;
      yield { type: 'reasoning-delta', id, delta: held.slice(0, end) };
      held = held.slice(at < 0 ? end : at + CLOSE.length);
      if (at < 0) continue;
    }
    yield { ...part, delta: held };
    [state, held] = ['answer', ''];
  }
}

/** A finished reply, with its reasoning and its calls taken out of its text. */
function withPartsApart(content: Content, request: ModelRequest): Content {
  const has = (type: string): boolean => content.some((part) => part.type === type);
  return content.flatMap((part): Content => {
    if (part.type !== 'text') return [part];
    const [, thought, rest = part.text] =
      (!has('reasoning') && UNOPENED_THINKING.exec(part.text)) || [];
    const text = has('reasoning') ? rest.replace(/^\n+/, '') : rest;
    const start = Math.max(0, text.search(CALL_START));
    const isInCode = text.slice(0, start).split('```').length % 2 === 0;
    const calls = has('tool-call') || isInCode ? [] : callsIn(text.slice(start), request);
    return [
      ...(thought?.trim() ? [{ type: 'reasoning', text: thought.trim() } as const] : []),
      { ...part, text: calls.length > 0 ? text.slice(0, start).trim() : text },
      ...calls,
    ];
  });
}

/** For a call in a form that is not read here, or that may be meant as an example. */
function looksLikeCall(text: string, request: ModelRequest): boolean {
  const at = text.search(ANY_CALL);
  const call = at < 0 ? '' : text.slice(at);
  return request.tools.some(({ name }) => call.includes(name)) && !isQuoted(call, request);
}

/** Nothing unless the text is calls alone, in JSON, of tools that were offered. */
function callsIn(text: string, request: ModelRequest): Content {
  const pieces = text.split(CALL_MARKS).filter((piece) => piece.trim());
  let calls: z.infer<typeof Calls>;
  try {
    calls = Calls.parse(pieces.flatMap((piece) => JSON.parse(piece) as unknown));
  } catch {
    return [];
  }
  const areOffered = calls.every(
    (call) =>
      (call.arguments ?? call.parameters) && request.tools.some(({ name }) => name === call.name),
  );
  if (!areOffered || pieces.some((piece) => isQuoted(piece, request))) return [];
  return calls.map((call) => ({
    type: 'tool-call',
    toolCallId: newId().slice(0, 9),
    toolName: call.name,
    input: call.arguments ?? call.parameters,
  }));
}

/** A model that repeats a file or a message is showing it, and has not chosen to make its call. */
function isQuoted(text: string, { messages }: ModelRequest): boolean {
  const bare = (words: string): string => words.replace(/[\s`]+/g, '');
  const quote = bare(text);
  return messages.some((said) => said.role !== 'assistant' && bare(said.text).includes(quote));
}
