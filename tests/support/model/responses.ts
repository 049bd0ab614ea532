// OpenAI's Responses API with `store: false`: POST /v1/responses.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { chatCompletions } from './chat-completions';
import { checkForOpenAi } from './schemas';
import { argumentsOf, check, DECLINED, outputTokens, pieces, readDataUrl } from './script';
import type { SeenMessage, WireFormat } from './script';

const WireContent = z.union([
  z.string(),
  z.array(
    z.union([
      z.object({ type: z.enum(['input_text', 'output_text']), text: z.string() }),
      z.object({ type: z.literal('input_image'), image_url: z.string() }),
    ]),
  ),
]);
// An `item_reference` is missing on purpose: nothing is stored that it could refer to.
const Item = z.union([
  z.object({ role: z.enum(['system', 'developer', 'user', 'assistant']), content: WireContent }),
  z.object({ type: z.literal('reasoning'), encrypted_content: z.string() }),
  z.object({ type: z.literal('function_call'), call_id: z.string(), name: z.string() }),
  z.object({ type: z.literal('function_call_output'), call_id: z.string(), output: WireContent }),
]);
const Body = z.object({
  store: z.literal(false),
  stream: z.literal(true),
  tools: z
    .array(z.object({ name: z.string(), strict: z.literal(false), parameters: z.looseObject({}) }))
    .default([]),
  input: z.array(Item).min(1),
});

function contentOf(content: z.infer<typeof WireContent>): Pick<SeenMessage, 'text' | 'images'> {
  if (typeof content === 'string') return { text: content };
  return {
    text: content.flatMap((part) => ('text' in part ? [part.text] : [])).join('\n'),
    images: content.flatMap((part) => ('text' in part ? [] : readDataUrl(part.image_url))),
  };
}

export const responses: WireFormat = {
  read(json) {
    const { input, tools } = Body.parse(json);
    for (const tool of tools) checkForOpenAi(tool.parameters, tool.name);
    const messages: SeenMessage[] = [];
    let system = '';
    // One reply is a row of items.
    const reply = (): SeenMessage => {
      const last = messages.at(-1);
      if (last?.role === 'assistant') return last;
      messages.push({ role: 'assistant', text: '' });
      return reply();
    };
    for (const item of input) {
      if ('role' in item) {
        const content = contentOf(item.content);
        if (item.role === 'user') messages.push({ role: 'user', ...content });
        else if (item.role === 'assistant') reply().text += content.text;
        else system += content.text;
      } else if (item.type === 'reasoning') {
        check(item.encrypted_content, 'The encrypted content could not be verified');
        reply().reasoning = Buffer.from(item.encrypted_content, 'base64').toString();
      } else if (item.type === 'function_call') {
        (reply().calls ??= []).push({ id: item.call_id, name: item.name });
      } else messages.push({ role: 'tool', callId: item.call_id, ...contentOf(item.output) });
    }
    return { system, tools: tools.map(({ name }) => name), messages };
  },

  write(answer, request) {
    const { reasoning, text, calls = [] } = answer;
    let output_index = -1;
    const item = (start: object, events: object[], end: object): object[] => {
      const id = randomUUID();
      output_index++;
      return [
        { type: 'response.output_item.added', output_index, item: { id, ...start } },
        ...events.map((event) => ({ item_id: id, output_index, ...event })),
        { type: 'response.output_item.done', output_index, item: { id, ...start, ...end } },
      ];
    };
    const deltas = (kind: string, whole: string): object[] =>
      pieces(whole).map((delta) => ({ type: `response.${kind}.delta`, summary_index: 0, delta }));

    const response = { id: `resp_${randomUUID()}`, created_at: 0, model: request.body.model };
    const opening: object[] = [{ type: 'response.created', response }];
    if (reasoning) {
      const events = [
        { type: 'response.reasoning_summary_part.added', summary_index: 0 },
        ...deltas('reasoning_summary_text', reasoning),
        { type: 'response.reasoning_summary_part.done', summary_index: 0 },
      ];
      const encrypted_content = Buffer.from(reasoning).toString('base64');
      opening.push(...item({ type: 'reasoning' }, events, { encrypted_content }));
    }
    if (text) opening.push(...item({ type: 'message' }, deltas('output_text', text), {}));
    if (answer.refused === 'model') {
      opening.push(...item({ type: 'message' }, deltas('refusal', DECLINED), {}));
    }
    const reason = answer.truncated
      ? 'max_output_tokens'
      : answer.refused === 'filter' && 'content_filter';
    const uses = calls.flatMap(({ name, input }) =>
      item(
        { type: 'function_call', call_id: `call_${randomUUID()}`, name, arguments: '' },
        deltas('function_call_arguments', argumentsOf(input)),
        { arguments: argumentsOf(input), status: 'completed' },
      ),
    );
    const usage = { input_tokens: request.tokens, output_tokens: outputTokens(answer) };
    const end = {
      type: reason ? 'response.incomplete' : 'response.completed',
      response: {
        usage,
        incomplete_details: reason ? { reason } : null,
      },
    };
    return [opening, [...uses, end]];
  },

  error: chatCompletions.error,
  tooLong: () => 'Your input exceeds the context window of this model.',
};
