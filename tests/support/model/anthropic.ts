// Anthropic's Messages API: POST /v1/messages.
import { createHash, randomUUID } from 'node:crypto';
import * as z from 'zod';
import { checkForAnthropic } from './schemas';
import { argumentsOf, check, outputTokens, pieces, readImage } from './script';
import type { SeenMessage, WireFormat } from './script';

const cacheable = { cache_control: z.object({ type: z.literal('ephemeral') }).optional() };
const Text = z.strictObject({
  type: z.literal('text'),
  text: z.string().regex(/\S/),
  ...cacheable,
});
const Image = z.strictObject({
  type: z.literal('image'),
  source: z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
  ...cacheable,
});
const Block = z.discriminatedUnion('type', [
  Text,
  Image,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({
    type: z.literal('tool_use'),
    id: z.string().regex(/^[\w-]+$/),
    name: z.string().min(1),
    input: z.record(z.string(), z.unknown()),
    ...cacheable,
  }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    content: z.union([z.string(), z.array(z.union([Text, Image]))]),
    is_error: z.boolean().optional(),
    ...cacheable,
  }),
]);
type Block = z.infer<typeof Block>;

const Body = z.strictObject({
  model: z.string(),
  max_tokens: z.int().positive(),
  stream: z.literal(true),
  system: z.array(Text).default([]),
  thinking: z.looseObject({ type: z.string() }).optional(),
  tool_choice: z.looseObject({ type: z.string() }).optional(),
  tools: z
    .array(
      z.object({
        name: z.string().regex(/^[\w-]{1,64}$/),
        input_schema: z.looseObject({ type: z.literal('object') }),
      }),
    )
    .default([]),
  messages: z
    .array(z.object({ role: z.enum(['user', 'assistant']), content: z.array(Block).min(1) }))
    .min(1),
});
type Body = z.infer<typeof Body>;

/** Newer models bind a thinking block to all that came before it, cache marks aside. */
function sign(thinking: string, { system, tools, messages }: Body, at = messages.length): string {
  const prefix = JSON.stringify([system, tools, messages.slice(0, at)], (key, value: unknown) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(prefix).update(thinking).digest('base64');
}

function contentOf(blocks: Block[]): Pick<SeenMessage, 'text' | 'images'> {
  return {
    text: blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n'),
    images: blocks
      .filter((block) => block.type === 'image')
      .map(({ source }) => readImage(source.media_type, source.data)),
  };
}

function readUser(blocks: Block[]): SeenMessage[] {
  return blocks.map((block) => {
    if (block.type !== 'tool_result') return { role: 'user', ...contentOf([block]) };
    const { content, tool_use_id: callId, is_error } = block;
    check(!is_error || content.length > 0, 'content cannot be empty if `is_error` is true');
    const result = typeof content === 'string' ? { text: content } : contentOf(content);
    return { role: 'tool', callId, ...result };
  });
}

function readAssistant(blocks: Block[], body: Body, at: number): SeenMessage {
  const thoughts = blocks.filter((block) => block.type === 'thinking');
  for (const { thinking, signature } of thoughts) {
    check(
      signature === sign(thinking, body, at),
      'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
    );
  }
  return {
    role: 'assistant',
    ...contentOf(blocks),
    reasoning: thoughts[0]?.thinking,
    calls: blocks.filter((block) => block.type === 'tool_use'),
  };
}

export const anthropic: WireFormat = {
  read(json, headers, traits) {
    check(headers['anthropic-version'], 'anthropic-version: header is required');
    const body = Body.parse(json);
    body.tools.forEach((tool, at) => checkForAnthropic(tool.input_schema, at));
    const system = contentOf(body.system).text;
    const messages = body.messages.flatMap(({ role, content }, at) =>
      role === 'user' ? readUser(content) : [readAssistant(content, body, at)],
    );
    const ids = messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id));
    const breakpoints = JSON.stringify(json).split('"cache_control":').length - 1;
    check(new Set(ids).size === ids.length, '`tool_use` ids must be unique');
    check(breakpoints <= 4, 'A maximum of 4 blocks with cache_control may be provided');
    check(messages[0]?.role === 'user', 'messages: first message must use the "user" role');
    check(messages.at(-1)?.role !== 'assistant', 'The conversation must end with a user message');
    check(
      traits.adaptiveThinking || body.thinking?.type !== 'adaptive',
      'adaptive thinking is not supported on this model',
    );
    return { system, tools: body.tools.map(({ name }) => name), messages };
  },

  write(answer, request) {
    const { reasoning, text, calls = [] } = answer;
    let index = -1;
    const block = (content_block: object, deltas: object[]): object[] => [
      { type: 'content_block_start', index: ++index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    const isCached = JSON.stringify(request.body.system ?? '').includes('"cache_control"');
    const cached = isCached ? Math.floor(request.system.length / 4) : 0;
    const written = Math.floor(cached / 2);
    const usage = {
      input_tokens: request.tokens - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
    };
    const message = { id: `msg_${randomUUID()}`, role: 'assistant', content: [], usage };

    const opening: object[] = [{ type: 'message_start', message }, { type: 'ping' }];
    if (reasoning) {
      const deltas = pieces(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking }));
      const signature = {
        type: 'signature_delta',
        signature: sign(reasoning, Body.parse(request.body)),
      };
      opening.push(...block({ type: 'thinking', thinking: '' }, [...deltas, signature]));
    }
    if (text) {
      const deltas = pieces(text).map((text) => ({ type: 'text_delta', text }));
      opening.push(...block({ type: 'text', text: '' }, deltas));
    }
    const uses = calls.flatMap(({ name, input }) =>
      block(
        { type: 'tool_use', id: `toolu_${randomUUID()}`, name, input: {} },
        pieces(argumentsOf(input)).map((partial_json) => ({
          type: 'input_json_delta',
          partial_json,
        })),
      ),
    );
    const usual = answer.truncated ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn';
    const stop_reason = answer.refused ? 'refusal' : usual;
    const output = { output_tokens: outputTokens(answer) };
    const end = { type: 'message_delta', delta: { stop_reason }, usage: output };
    return [opening, [...uses, end, { type: 'message_stop' }]];
  },

  error(status, message) {
    const types: Record<number, string> = {
      400: 'invalid_request_error',
      401: 'authentication_error',
      404: 'not_found_error',
      429: 'rate_limit_error',
      529: 'overloaded_error',
    };
    return { type: 'error', error: { type: types[status] ?? 'api_error', message } };
  },

  tooLong: (tokens, { contextTokens: limit }) =>
    `prompt is too long: ${tokens} tokens > ${limit} maximum`,
};
