import type {
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3Usage,
} from '@ai-sdk/provider';
import type { TokenUse, ToolCall } from '#protocol/chat-events';
import { newId } from '#protocol/schema';
import type { Listener, NativeReply, Reply } from './model';

type Prose = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;
type PartOf<Type> = Extract<LanguageModelV3StreamPart, { type: Type }>;

interface RawChunk {
  type?: string;
  choices?: {
    delta?: { refusal?: string };
    finish_reason?: string;
    native_finish_reason?: string;
  }[];
}

const FILTERED = /refus|filter|safety|sensitive|guardrail|moderat|prohibited|blocklist|recitation/i;
/** Servers have their own words for a normal end. Any other reason means that they gave up. */
const NORMAL_END = /stop|eos|^end|finish(ed)?$|^complete|done|^tool|^$/i;
const ENDED_EARLY = 'The stream ended before the reply did';
const OUTPUT_LIMIT = /length|max_tokens/i;

/** About 150,000 tokens, reasoning included. */
const MOST_CHARS = 600_000;
/** A reply cannot be longer than the context, and no token is longer than this on average. */
const CHARS_PER_TOKEN = 8;
const CHARS_PER_PART = 50;
/** For a reply that trickles on: an hour, or twelve times the longest silence if that is more. */
const LEAST_SECONDS = 3600;

/** The server ended a reply for a reason such as Gemini's `MALFORMED_FUNCTION_CALL`. */
export class AbandonedReply extends Error {}

/** The provider's filter stopped a reply, or the model declined. Its tool calls must not run. */
export class RefusedReply extends Error {}

/** Gathers a streamed reply. Throws unless the stream says that it is complete. */
export async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  source: string,
  onEvent: Listener['onEvent'],
  tidy = (content: NativeReply['content']) => content,
): Promise<Reply> {
  const content: NativeReply['content'] = [];
  /** The arguments of calls that were no JSON object, as they came. */
  const unparsed = new Map<object, string>();
  const open = new Map<string, Prose>();
  let isRefused = false;

  const extend = (type: Prose['type'], part: PartOf<`${Prose['type']}-${string}`>): void => {
    const known = part.type.endsWith('-start') ? undefined : open.get(type + part.id);
    const prose = known ?? ({ type, text: '' } as Prose);
    if (!known) content.push(prose);
    open.set(type + part.id, prose);
    prose.providerOptions = part.providerMetadata ?? prose.providerOptions;
    if (!('delta' in part) || part.delta === '') return;
    prose.text += part.delta;
    onEvent({ type: `${type}-delta`, text: part.delta });
  };

  for await (const part of stream) {
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        extend('text', part);
        break;
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end':
        extend('reasoning', part);
        break;
      case 'tool-input-start':
        onEvent({ type: 'call-forming', name: part.toolName });
        break;
      case 'tool-call': {
        const { toolCallId, toolName, providerMetadata: providerOptions } = part;
        const input = parseInput(part.input);
        const call = { type: part.type, toolCallId, toolName, input: input ?? {}, providerOptions };
        if (!input) unparsed.set(call, part.input);
        content.push(call);
        break;
      }
      case 'error':
        throw part.error;
      case 'raw':
        isRefused ||= showsRefusal(part.rawValue);
        break;
      case 'finish':
        if (isRefused || endsInRefusal(part)) throw new RefusedReply(part.finishReason.raw);
        return { ...toReply(tidy(content), unparsed, part, source), finish: finishOf(part) };
    }
  }
  throw new Error(ENDED_EARLY);
}

function endsInRefusal({ finishReason: { unified, raw = '' } }: PartOf<'finish'>): boolean {
  return unified === 'content-filter' || FILTERED.test(raw);
}

/** The SDKs forget a refusal in a reply that also calls a tool. OpenRouter passes on the provider's reason. */
function showsRefusal(chunk: unknown): boolean {
  const { type, choices } = (chunk ?? {}) as RawChunk;
  const { delta, finish_reason: reason, native_finish_reason: native } = choices?.[0] ?? {};
  return !!delta?.refusal || FILTERED.test(`${type} ${reason} ${native}`);
}

function finishOf({ finishReason: { unified, raw } }: PartOf<'finish'>): Reply['finish'] {
  if (unified === 'length') return 'output-limit';
  if (unified !== 'other' && unified !== 'error') return 'complete';
  if (raw === undefined) throw new Error(ENDED_EARLY);
  if (OUTPUT_LIMIT.test(raw)) return 'output-limit';
  if (NORMAL_END.test(raw)) return 'complete';
  throw new AbandonedReply(raw);
}

function parseInput(json: string): object | undefined {
  try {
    const input: unknown = JSON.parse(json.trim() || '{}');
    return typeof input === 'object' && input && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

function toReply(
  parts: NativeReply['content'],
  unparsed: Map<object, string>,
  { usage, providerMetadata }: PartOf<'finish'>,
  source: string,
): Omit<Reply, 'finish'> {
  const content = parts.filter((part) => part.type !== 'text' || part.text.trim() !== '');
  const calls = content.flatMap((part): ToolCall[] => {
    if (part.type !== 'tool-call') return [];
    // Servers repeat their ids from one reply to the next, so the log has its own.
    return [{ callId: newId(), name: part.toolName, input: unparsed.get(part) ?? part.input }];
  });
  const textOf = (type: Prose['type']): string =>
    content.flatMap((part) => (part.type === type && part.text ? part.text : [])).join('\n\n');
  const providerOptions = { openaiCompatible: providerMetadata?.openaiCompatible ?? {} };
  const message = { role: 'assistant', content, providerOptions } as const;
  const native = { id: newId(), source, message };
  return {
    message: { role: 'assistant', text: textOf('text'), calls, usage: toUse(usage), native },
    reasoning: textOf('reasoning'),
  };
}

function toUse({ inputTokens, outputTokens }: LanguageModelV3Usage): TokenUse | undefined {
  const { total = 0, cacheRead: cached = 0, cacheWrite: written = 0 } = inputTokens;
  // Some gateways leave the cached tokens out of the total.
  const input = cached + written > total ? total + cached + written : total;
  const output = outputTokens.total ?? 0;
  return input
    ? { input, cached, output, ...(written > 0 && { cacheWritten: written }) }
    : undefined;
}

export class EndlessReply extends Error {}

/** Ends a reply that never ends. Keep-alives and empty pieces count as silence. */
export class ReplyLimits {
  readonly #stop = new AbortController();
  readonly signal = this.#stop.signal;
  readonly #timers: [silence: NodeJS.Timeout, whole: NodeJS.Timeout];
  #room: number;
  /** How much the model has written so far. */
  writtenChars = 0;

  constructor(waitSeconds: number, contextTokens: number) {
    const seconds = Math.max(LEAST_SECONDS, 12 * waitSeconds);
    const silent = Object.assign(new Error(`nothing for ${waitSeconds} s`), { code: 'SILENT' });
    this.#room = Math.min(MOST_CHARS, CHARS_PER_TOKEN * contextTokens);
    this.#timers = [
      setTimeout(() => this.#stop.abort(silent), waitSeconds * 1000).unref(),
      setTimeout(() => this.#stop.abort(new EndlessReply('')), seconds * 1000).unref(),
    ];
  }

  async *watch(
    stream: AsyncIterable<LanguageModelV3StreamPart>,
  ): AsyncGenerator<LanguageModelV3StreamPart> {
    for await (const part of stream) {
      const size = 'delta' in part ? part.delta.length : part.type === 'raw' ? 0 : CHARS_PER_PART;
      if ('delta' in part) this.writtenChars += size;
      if (size > 0) this.#timers[0].refresh();
      if ((this.#room -= size) < 0) this.#stop.abort(new EndlessReply(''));
      this.signal.throwIfAborted();
      yield part;
    }
  }

  end(): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
