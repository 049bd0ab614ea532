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

const Chunk = z.object({
  choices: z.array(z.object({ delta: z.object({ reasoning_details: z.array(Detail) }) })),
});

/**
 * OpenRouter streams signed reasoning in fragments of `reasoning_details`, and wants them back
 * whole. The SDK copies what is filed under `openaiCompatible` into the message that it sends.
 */
export const reasoningDetails: MetadataExtractor = {
  extractMetadata: () => Promise.resolve(undefined),
  createStreamExtractor() {
    const details: Detail[] = [];
    return {
      processChunk(chunk) {
        const fragments = Chunk.safeParse(chunk).data?.choices[0]?.delta.reasoning_details ?? [];
        for (const fragment of fragments) merge(details, fragment);
      },
      buildMetadata: () =>
        details.length > 0
          ? { openaiCompatible: { reasoning_details: details as JSONObject[] } }
          : undefined,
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
