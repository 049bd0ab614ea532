// Gemini's own API: POST /v1/models/NAME:streamGenerateContent.
import * as z from 'zod';
import { checkForGemini } from './schemas';
import { check, outputTokens, pieces, readImage } from './script';
import type { SeenMessage, WireFormat } from './script';

const Picture = z.object({ mimeType: z.string(), data: z.string() });
const Part = z.strictObject({
  text: z.string().min(1).optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  inlineData: Picture.optional(),
  functionCall: z.object({ id: z.string(), name: z.string(), args: z.object({}) }).optional(),
  functionResponse: z
    .object({
      id: z.string(),
      response: z.object({ content: z.string() }),
      parts: z.array(z.object({ inlineData: Picture })).optional(),
    })
    .optional(),
});
type Part = z.infer<typeof Part>;

const Declarations = z.object({
  functionDeclarations: z.array(
    z.object({ name: z.string(), parameters: z.looseObject({}).optional() }),
  ),
});
const Body = z.object({
  systemInstruction: z.object({ parts: z.array(Part) }),
  contents: z.array(z.object({ role: z.enum(['user', 'model']), parts: z.array(Part).min(1) })),
  tools: z.array(Declarations).default([]),
});

const SIGNATURE = 'c2lnbmVk';

function textOf(parts: Part[]): string {
  return parts.flatMap(({ text }) => text ?? []).join('\n');
}

function readModel(parts: Part[]): SeenMessage {
  const calls = parts.filter(({ functionCall }) => functionCall);
  const isOwn = calls[0]?.functionCall?.id.startsWith('gemini-');
  check(!isOwn || calls[0]?.thoughtSignature === SIGNATURE, 'Missing a thought_signature');
  return {
    role: 'assistant',
    text: textOf(parts.filter(({ thought }) => !thought)),
    reasoning: textOf(parts.filter(({ thought }) => thought)) || undefined,
    calls: calls.map(({ functionCall }) => functionCall!),
  };
}

function readUser(parts: Part[]): SeenMessage[] {
  const images = parts
    .flatMap((part) => part.functionResponse?.parts ?? [part])
    .flatMap(({ inlineData }) =>
      inlineData ? readImage(inlineData.mimeType, inlineData.data) : [],
    );
  const results = parts.flatMap(({ functionResponse: result }): SeenMessage[] =>
    result ? [{ role: 'tool', callId: result.id, text: result.response.content }] : [],
  );
  const [first = { role: 'user', text: textOf(parts) }, ...rest] = results;
  return [{ ...first, images }, ...rest];
}

export const gemini: WireFormat = {
  read(json) {
    const { systemInstruction, contents, tools } = Body.parse(json);
    tools[0]?.functionDeclarations.forEach((tool, at) => checkForGemini(tool.parameters, at));
    const count = (at: number, kind: keyof Part) =>
      contents[at]?.parts.filter((part) => part[kind]).length ?? 0;
    check(
      contents.every((_, at) => count(at, 'functionCall') === count(at + 1, 'functionResponse')),
      'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.',
    );
    return {
      system: textOf(systemInstruction.parts),
      tools: tools.flatMap((tool) => tool.functionDeclarations.map(({ name }) => name)),
      messages: contents.flatMap(({ role, parts }) =>
        role === 'model' ? readModel(parts) : readUser(parts),
      ),
    };
  },

  write(answer, request) {
    const chunk = (parts: object[], finishReason?: string) => ({
      candidates: [{ content: { role: 'model', parts }, finishReason }],
    });
    const opening = [
      ...pieces(answer.reasoning).map((text) => chunk([{ text, thought: true }])),
      ...pieces(answer.text).map((text) => chunk([{ text }])),
    ];
    // Of several calls, only the first is signed.
    const calls = (answer.calls ?? []).map(({ name, input }, at) => ({
      functionCall: { id: `gemini-${at}`, name, args: typeof input === 'string' ? {} : input },
      ...(at === 0 && { thoughtSignature: SIGNATURE }),
    }));
    const usageMetadata = {
      promptTokenCount: request.tokens,
      candidatesTokenCount: outputTokens(answer),
    };
    const refusal =
      answer.refused && { filter: 'SAFETY', model: 'PROHIBITED_CONTENT' }[answer.refused];
    const finish = answer.finish ?? refusal ?? (answer.truncated ? 'MAX_TOKENS' : 'STOP');
    return [opening, [{ ...chunk(calls, finish), usageMetadata }]];
  },

  error: (code, message) => ({
    error: { code, message, status: code < 500 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE' },
  }),

  tooLong: (tokens, { contextTokens: limit }) =>
    `The input token count (${tokens}) exceeds the maximum number of tokens allowed (${limit}).`,
};
