// OpenAI's Chat Completions API, and the servers that imitate it: POST /v1/chat/completions.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { checkForOpenAi } from './schemas';
import { argumentsOf, check, DECLINED, outputTokens, pieces, readDataUrl } from './script';
import type { Answer, SeenMessage, Traits, WireFormat } from './script';

const SIGNATURE = 'c2lnbmVk';

const Part = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: z.string() }),
  z.strictObject({ type: z.literal('image_url'), image_url: z.object({ url: z.string() }) }),
]);
const Call = z.strictObject({
  id: z.string().min(1).max(40),
  type: z.literal('function'),
  function: z.object({ name: z.string(), arguments: z.string().startsWith('{') }),
  extra_content: z.object({ google: z.object({ thought_signature: z.string() }) }).optional(),
});
const Assistant = z.strictObject({
  role: z.literal('assistant'),
  content: z.string().nullable(),
  reasoning: z.string().optional(),
  reasoning_content: z.string().optional(),
  reasoning_details: z.array(z.object({ text: z.string(), signature: z.string() })).optional(),
  tool_calls: z.array(Call).min(1).optional(),
});
const Message = z.discriminatedUnion('role', [
  z.strictObject({ role: z.literal('system'), content: z.string() }),
  z.strictObject({ role: z.literal('user'), content: z.union([z.string(), z.array(Part)]) }),
  z.strictObject({ role: z.literal('tool'), tool_call_id: z.string(), content: z.string() }),
  Assistant,
]);
const Tool = z.object({
  type: z.literal('function'),
  function: z.object({
    name: z.string(),
    parameters: z.looseObject({ type: z.literal('object') }),
  }),
});
const Body = z.strictObject({
  model: z.string(),
  stream: z.literal(true),
  stream_options: z.object({ include_usage: z.boolean() }).optional(),
  cache_control: z.object({ type: z.literal('ephemeral') }).optional(),
  max_tokens: z.int().positive().optional(),
  tool_choice: z.string().optional(),
  tools: z.array(Tool).min(1).optional(),
  messages: z.array(Message).min(1),
});

function readAssistant(message: z.infer<typeof Assistant>, traits: Traits): SeenMessage {
  const { content, reasoning_content, reasoning_details, tool_calls = [] } = message;
  check(content || tool_calls.length, 'Assistant message must have content or tool_calls');
  check(
    traits.reasoning !== 'refused' || reasoning_content === undefined,
    "property 'reasoning_content' is unsupported",
  );
  if (tool_calls[0]) {
    check(
      traits.reasoning !== 'required' || reasoning_content !== undefined,
      'The `reasoning_content` in the thinking mode must be passed back to the API.',
    );
    check(
      traits.reasoning !== 'details' || reasoning_details?.[0]?.signature === SIGNATURE,
      'Reasoning details must be preserved in each request',
    );
    check(
      traits.reasoning !== 'signed' || tool_calls[0].extra_content,
      'Function call is missing a thought_signature',
    );
  }
  for (const call of tool_calls) JSON.parse(call.function.arguments);
  return {
    role: 'assistant',
    text: content ?? '',
    reasoning:
      traits.reasoning === 'renamed'
        ? message.reasoning
        : (reasoning_details?.[0]?.text ?? reasoning_content),
    calls: tool_calls.map((call) => ({ id: call.id, name: call.function.name })),
  };
}

function readMessage(message: z.infer<typeof Message>, traits: Traits): SeenMessage {
  check(message.role !== 'system', 'System message must be at the beginning');
  if (message.role === 'assistant') return readAssistant(message, traits);
  if (message.role === 'tool') {
    return { role: 'tool', callId: message.tool_call_id, text: message.content };
  }
  if (typeof message.content === 'string') return { role: 'user', text: message.content };
  const parts = message.content;
  return {
    role: 'user',
    text: parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n'),
    images: parts.flatMap((part) => (part.type === 'text' ? [] : readDataUrl(part.image_url.url))),
  };
}

function reasoningDeltas({ reasoning }: Answer, traits: Traits): object[] {
  if (traits.reasoning === 'renamed') return pieces(reasoning).map((text) => ({ reasoning: text }));
  if (traits.reasoning !== 'details') {
    return pieces(reasoning).map((reasoning_content) => ({ reasoning_content }));
  }
  const detail = { type: 'reasoning.text', index: 0 };
  return [
    ...pieces(reasoning).map((text) => ({
      reasoning: text,
      reasoning_details: [{ ...detail, text }],
    })),
    { reasoning_details: [{ ...detail, signature: SIGNATURE }] },
  ];
}

function callDeltas({ calls = [] }: Answer, { dialect, reasoning, posesAs }: Traits): object[] {
  const signed = { extra_content: { google: { thought_signature: SIGNATURE } } };
  return calls.flatMap(({ name, input }, index): object[] => {
    const id = `call_${randomUUID().slice(0, 8)}`;
    const whole = { function: { name, arguments: argumentsOf(input) } };
    const rest = pieces(argumentsOf(input)).map((text) => ({
      index,
      function: { arguments: text },
    }));
    const start = { index, id, type: 'function', ...(reasoning === 'signed' && signed) };
    if (posesAs === 'Ollama') return [{ ...start, ...whole }];
    return {
      standard: [{ ...start, function: { name, arguments: '' } }, ...rest],
      'late-name': [{ ...start, function: {} }, { index, function: { name } }, ...rest],
      'fresh-ids': [
        { ...start, function: { name, arguments: '' } },
        ...rest.map((piece) => ({ ...piece, id: randomUUID() })),
      ],
      'no-index': [{ id: `functions.${name}:${index}`, ...whole }],
      'no-id': [{ index, ...whole }],
      'same-index': [{ index: 0, id, ...whole }],
    }[dialect];
  });
}

export const chatCompletions: WireFormat = {
  read(json, _headers, traits) {
    const { messages: all, tools = [], cache_control } = Body.parse(json);
    check(traits.cachesOnRequest || !cache_control, 'Unrecognized argument: cache_control');
    for (const { function: tool } of tools) checkForOpenAi(tool.parameters, tool.name);
    const system = all[0]?.role === 'system' ? all[0].content : undefined;
    const messages = all.slice(system === undefined ? 0 : 1).map((m) => readMessage(m, traits));
    check(
      messages.every(({ role }, at) => role === 'tool' || role !== messages[at - 1]?.role),
      'Conversation roles must alternate user/assistant/user/assistant/...',
    );
    check(
      traits.userAfterTool ||
        !messages
          .map(({ role }) => role)
          .join()
          .includes('tool,user'),
      "Unexpected role 'user' after role 'tool'",
    );
    return { system: system ?? '', tools: tools.map((tool) => tool.function.name), messages };
  },

  write(answer, request, traits) {
    const head = { id: `chatcmpl-${randomUUID()}`, object: 'chat.completion.chunk' };
    const chunk = (delta: object, finish_reason: string | null = null): object => ({
      ...head,
      choices: [{ index: 0, delta, finish_reason }],
    });
    const opening = [
      { role: 'assistant', content: traits.posesAs === 'llama.cpp' ? null : '' },
      ...reasoningDeltas(answer, traits),
      ...pieces(answer.text).map((content) => ({ content })),
      ...(answer.refused === 'model' ? [{ refusal: DECLINED }] : []),
    ];
    // Imitators tend to say "stop" after a tool call as well.
    const callsTools = answer.calls?.length && traits.dialect === 'standard';
    const filtered = answer.refused === 'filter' ? 'content_filter' : undefined;
    const usage = { prompt_tokens: request.tokens, completion_tokens: outputTokens(answer) };
    return [
      opening.map((delta) => chunk(delta)),
      [
        ...callDeltas(answer, traits).map((call) => chunk({ tool_calls: [call] })),
        chunk(
          {},
          answer.finish ??
            filtered ??
            (answer.truncated ? 'length' : callsTools ? 'tool_calls' : 'stop'),
        ),
        ...(request.body.stream_options ? [{ ...head, choices: [], usage }] : []),
        '[DONE]',
      ],
    ];
  },

  error: (status, message) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code: null },
  }),

  tooLong: (tokens, { contextTokens: limit, posesAs }) =>
    posesAs === 'llama.cpp'
      ? `request (${tokens} tokens) exceeds the available context size (${limit} tokens), try increasing it`
      : `This model's maximum context length is ${limit} tokens. However, your messages resulted in ${tokens} tokens.`,
};
