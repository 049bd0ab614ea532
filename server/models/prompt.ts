// From the transcript to the SDK's prompt, in a form that the strictest server takes.
import type {
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  LanguageModelV3ToolResultOutput,
} from '@ai-sdk/provider';
import { MiB } from '#protocol/limits';
import type { ToolImage } from '#protocol/tool-result';
import type { Quirks } from './quirks';
import type {
  AssistantMessage,
  ModelMessage,
  ModelRequest,
  NativeReply,
  ToolMessage,
} from './model';
import { COMPATIBLE, type Wire } from './wires';

export interface Target {
  wire: Wire;
  source: string;
  quirks: Quirks;
}

type ReplyPart = NativeReply['content'][number];
type UserParts = Extract<LanguageModelV3Message, { role: 'user' }>['content'];

const MAX_IMAGES = 50;
const MAX_IMAGE_CHARS = 16 * MiB;
const ACKNOWLEDGEMENT: NativeReply = {
  role: 'assistant',
  content: [{ type: 'text', text: 'Noted.' }],
};
const CACHE_POINT = { anthropic: { cacheControl: { type: 'ephemeral' } } };

export function toPrompt(
  { system, messages }: ModelRequest,
  target: Target,
): LanguageModelV3Prompt {
  const prompt: LanguageModelV3Prompt = [{ role: 'system', content: wellFormed(system) }];
  const wireIds = new Map<string, string>();
  // What the user's side says between two replies goes as one message, after the tool results.
  let said: UserParts = [];
  const endUserTurn = (): void => {
    if (said.length === 0) return;
    if (target.quirks.answersResults && prompt.at(-1)?.role === 'tool')
      prompt.push(ACKNOWLEDGEMENT);
    prompt.push({ role: 'user', content: joinTexts(said) });
    said = [];
  };

  for (const message of withinImageLimits(messages, target.quirks)) {
    if (message.role === 'user') said.push({ type: 'text', text: wellFormed(message.text) });
    else if (message.role === 'assistant') {
      endUserTurn();
      const reply = toReply(message, target);
      const parts = reply.content.filter((part) => part.type === 'tool-call');
      message.calls.forEach(({ callId }, at) => wireIds.set(callId, parts[at]?.toolCallId ?? ''));
      prompt.push(reply);
    } else {
      // The chat format has no images in tool results.
      const apart = target.wire === 'chat-completions' ? (message.images ?? []) : [];
      const output = toOutput(apart.length > 0 ? { ...message, images: [] } : message);
      const call = { toolCallId: wireIds.get(message.callId) ?? '', toolName: message.name };
      const [result, last] = [{ type: 'tool-result', ...call, output } as const, prompt.at(-1)];
      // Gemini wants the results of one reply's calls in one turn.
      if (last?.role === 'tool') last.content.push(result);
      else prompt.push({ role: 'tool', content: [result] });
      said.push(...apart.flatMap((image) => toImageParts(image, call.toolCallId)));
    }
  }
  endUserTurn();
  return target.wire === 'anthropic' ? withCachePoints(prompt) : prompt;
}

/** A text cut inside a character has half a surrogate pair, and providers refuse that. */
function wellFormed(text: string): string {
  return text.replace(/\p{Cs}/gu, '\ufffd');
}

/** Servers without images may take only a plain string, which is how a single text is sent. */
function joinTexts(parts: UserParts): UserParts {
  const texts = parts.flatMap((part) => (part.type === 'text' ? part.text : []));
  return texts.length === parts.length ? [{ type: 'text', text: texts.join('\n\n') }] : parts;
}

function toReply({ text, calls, native }: AssistantMessage, target: Target): NativeReply {
  const { quirks, source } = target;
  const padding = quirks.padsReasoning ? { reasoning_content: '' } : {};
  if (native?.source === source) {
    const { content, providerOptions } = native.message;
    if (quirks.withholdsReasoning || quirks.staleReplies.has(native.id)) {
      const bare = content.map((part) => ({ ...part, providerOptions: undefined }));
      return { role: 'assistant', content: bare.filter(({ type }) => type !== 'reasoning') };
    }
    const hasReasoning = content.some(({ type }) => type === 'reasoning');
    const openaiCompatible = {
      ...providerOptions?.openaiCompatible,
      ...(!hasReasoning && padding),
    };
    // The SDK would send a second copy as `reasoning_content`.
    const isCopied = 'reasoning' in openaiCompatible && !quirks.padsReasoning;
    const parts = content
      .filter(({ type }) => !isCopied || type !== 'reasoning')
      .map(withSignature);
    return { role: 'assistant', content: parts, providerOptions: { openaiCompatible } };
  }
  return {
    role: 'assistant',
    providerOptions: { openaiCompatible: padding },
    content: [
      ...(text.trim() ? [{ type: 'text', text: wellFormed(text) } as const] : []),
      ...calls.map(({ callId, name, input }) => ({
        type: 'tool-call' as const,
        // Nine letters and digits is the one form that every server takes.
        toolCallId: callId.slice(0, 9),
        toolName: name,
        input: typeof input === 'string' ? {} : input,
      })),
    ],
  };
}

/** The SDK files Gemini's signature under the provider's name, but looks for it under "google". */
function withSignature(part: ReplyPart): ReplyPart {
  const google = part.providerOptions?.[COMPATIBLE];
  return google ? { ...part, providerOptions: { google } } : part;
}

function toOutput({ text, images = [], isError }: ToolMessage): LanguageModelV3ToolResultOutput {
  const value = text.trim() ? wellFormed(text) : '(no output)';
  if (images.length === 0) return { type: isError ? 'error-text' : 'text', value };
  const pictures = images.map(({ base64: data, mediaType }) => ({
    type: 'image-data' as const,
    data,
    mediaType,
  }));
  return { type: 'content', value: [{ type: 'text', text: value }, ...pictures] };
}

function toImageParts({ base64: data, mediaType }: ToolImage, toolCallId: string): UserParts {
  return [
    { type: 'text', text: `Image from the tool call ${toolCallId}:` },
    { type: 'file', data, mediaType },
  ];
}

/** Keeps the newest images that one request can carry, and puts a note in place of the others. */
function withinImageLimits(messages: ModelMessage[], quirks: Quirks): ModelMessage[] {
  let count = 0;
  let chars = 0;
  const limited = messages.toReversed().map((message) => {
    if (message.role !== 'tool' || !message.images?.length) return message;
    const without = (why: string): ToolMessage => ({
      ...message,
      text: `${message.text}\n[The image is not shown: ${why}]`,
      images: [],
    });
    if (quirks.refusedImages.has(message.callId)) {
      return without('this model did not accept it. Do not guess what it shows.');
    }
    count += message.images.length;
    chars += message.images.reduce((sum, { base64 }) => sum + base64.length, 0);
    if (count <= MAX_IMAGES && chars <= MAX_IMAGE_CHARS) return message;
    return without('later images took its place. Read it again if you need it.');
  });
  return limited.reverse();
}

/**
 * Anthropic caches up to marked points: the system prompt, the end of this request, and the end
 * of the last one, which a step with many calls would leave too far behind to be found.
 */
function withCachePoints(prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  const lastReply = prompt.findLastIndex(({ role }) => role === 'assistant');
  const points = [0, lastReply - 1, prompt.length - 1];
  return prompt.map((message, at) =>
    points.includes(at) ? { ...message, providerOptions: CACHE_POINT } : message,
  );
}
