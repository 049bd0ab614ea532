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

/** No reason at all, OpenRouter's and DeepSeek's for a reply that the server gave up on. */
const GIVING_UP = [undefined, 'error', 'insufficient_system_resource'];

/** Gathers a streamed reply. Throws unless the stream says that it is complete. */
export async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  source: string,
  onEvent: Listener['onEvent'],
): Promise<Reply> {
  const content: NativeReply['content'] = [];
  const calls: ToolCall[] = [];
  const open = new Map<string, Prose>();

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
        // Servers repeat their ids from one reply to the next, so the log has its own.
        calls.push({ callId: newId(), name: toolName, input: input ?? part.input });
        content.push({
          type: 'tool-call',
          toolCallId,
          toolName,
          input: input ?? {},
          providerOptions,
        });
        break;
      }
      case 'error':
        throw part.error;
      case 'finish':
        if (wasCut(part)) break;
        return toReply(content, calls, part, source);
    }
  }
  throw new Error('The stream ended before the reply did');
}

function wasCut({ finishReason: { unified, raw } }: PartOf<'finish'>): boolean {
  return unified === 'error' || (unified === 'other' && GIVING_UP.includes(raw));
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
  calls: ToolCall[],
  { finishReason: { unified }, usage, providerMetadata }: PartOf<'finish'>,
  source: string,
): Reply {
  const content = parts.filter((part) => part.type !== 'text' || part.text.trim() !== '');
  const textOf = (type: Prose['type']): string =>
    content.flatMap((part) => (part.type === type && part.text ? part.text : [])).join('\n\n');
  const providerOptions = { openaiCompatible: providerMetadata?.openaiCompatible ?? {} };
  const message = { role: 'assistant', content, providerOptions } as const;
  const native = { id: newId(), source, message };
  return {
    message: { role: 'assistant', text: textOf('text'), calls, usage: toUse(usage), native },
    reasoning: textOf('reasoning'),
    finish:
      unified === 'length'
        ? 'output-limit'
        : unified === 'content-filter'
          ? 'filtered'
          : 'complete',
  };
}

function toUse({ inputTokens, outputTokens }: LanguageModelV3Usage): TokenUse | undefined {
  const { total: input, cacheRead: cached = 0 } = inputTokens;
  return input ? { input, cached, output: outputTokens.total ?? 0 } : undefined;
}
