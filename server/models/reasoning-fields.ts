import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import type { JSONObject } from '@ai-sdk/provider';
import * as z from 'zod/mini';

const Detail = z.looseObject({
  type: z.string(),
  index: z.optional(z.number()),
  text: z.optional(z.string()),
  summary: z.optional(z.string()),
});
type Detail = z.infer<typeof Detail>;

const Delta = z.object({
  reasoning: z.nullish(z.string()),
  reasoning_content: z.nullish(z.string()),
  reasoning_details: z.nullish(z.array(Detail)),
});
const Chunk = z.object({ choices: z.array(z.object({ delta: Delta })) });

/**
 * A server reads reasoning back from the field that it sent it in, but the SDK knows only
 * `reasoning_content`. Ollama and Groq use `reasoning`. OpenRouter streams signed fragments of
 * `reasoning_details`, and wants them back whole. The SDK copies what is filed under
 * `openaiCompatible` into the message that it sends.
 */
export const reasoningFields: MetadataExtractor = {
  extractMetadata: () => Promise.resolve(undefined),
  createStreamExtractor() {
    const details: Detail[] = [];
    let reasoning = '';
    return {
      processChunk(chunk) {
        const delta = Chunk.safeParse(chunk).data?.choices[0]?.delta;
        if (!delta?.reasoning_content) reasoning += delta?.reasoning ?? '';
        for (const fragment of delta?.reasoning_details ?? []) merge(details, fragment);
      },
      buildMetadata() {
        const fields: JSONObject =
          details.length > 0 ? { reasoning_details: details as JSONObject[] } : { reasoning };
        return details.length > 0 || reasoning ? { openaiCompatible: fields } : undefined;
      },
    };
  },
};

function merge(details: Detail[], fragment: Detail): void {
  const last = details.at(-1);
  const field = fragment.type === 'reasoning.summary' ? 'summary' : 'text';
  const goesOn = last?.type === fragment.type && last.index === fragment.index;
  if (!goesOn || fragment.type === 'reasoning.encrypted') details.push(fragment);
  else Object.assign(last, fragment, { [field]: (last[field] ?? '') + (fragment[field] ?? '') });
}
