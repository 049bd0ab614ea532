// The four wire formats. Each SDK is loaded when first used, to keep the idle server small.
import type { MetadataExtractor } from '@ai-sdk/openai-compatible';
import type { JSONObject, LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import * as z from 'zod/mini';
import { defaultApiOf, type OpenAiApi } from '#protocol/model';
import { fetchStream } from './http';
import type { Quirks } from './quirks';
import type { ModelConfig } from './settings';

export type Wire = 'anthropic' | 'google' | OpenAiApi;

export interface Client {
  sdk: LanguageModelV3;
  options: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'providerOptions'>;
}

/** The SDK's name for any server that speaks Chat Completions. */
export const COMPATIBLE = 'compatible';

const ANTHROPIC_OUTPUT_TOKENS = 32_000;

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
const reasoningFields: MetadataExtractor = {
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

export function wireOf(config: ModelConfig): Wire {
  const { provider, api = defaultApiOf(config) } = config;
  return provider === 'anthropic' || provider === 'google' ? provider : api;
}

export async function connect(wire: Wire, config: ModelConfig, quirks: Quirks): Promise<Client> {
  // Both are always given, as the SDKs would otherwise take them from the environment.
  const endpoint = { baseURL: config.baseUrl, apiKey: config.apiKey, fetch: fetchStream(config) };
  switch (wire) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      const thinking = { type: 'adaptive', display: 'summarized' };
      return {
        sdk: createAnthropic(endpoint)(config.model),
        options: {
          maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS,
          providerOptions: { anthropic: quirks.asksForReasoning ? { thinking } : {} },
        },
      };
    }
    case 'google': {
      const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
      const google = quirks.asksForReasoning ? { thinkingConfig: { includeThoughts: true } } : {};
      return {
        sdk: createGoogleGenerativeAI(endpoint)(config.model),
        options: { providerOptions: { google } },
      };
    }
    case 'responses': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      const reasoningSummary = quirks.asksForReasoning ? 'auto' : undefined;
      return {
        sdk: createOpenAI(endpoint).responses(config.model),
        options: { providerOptions: { openai: { store: false, reasoningSummary } } },
      };
    }
    case 'chat-completions': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      // OpenRouter caches for other makers' models unasked, but for Anthropic's only on request.
      const asksForCaching = quirks.asksForCaching && config.model.includes('anthropic/');
      const caching = asksForCaching && { cache_control: { type: 'ephemeral' } };
      const provider = createOpenAICompatible({
        ...endpoint,
        name: COMPATIBLE,
        includeUsage: quirks.asksForUsage,
        metadataExtractor: reasoningFields,
        transformRequestBody: (body) => ({ ...body, ...caching }),
      });
      return { sdk: provider(config.model), options: {} };
    }
  }
}

function merge(details: Detail[], fragment: Detail): void {
  const last = details.at(-1);
  const field = fragment.type === 'reasoning.summary' ? 'summary' : 'text';
  const goesOn = last?.type === fragment.type && last.index === fragment.index;
  if (!goesOn || fragment.type === 'reasoning.encrypted') details.push(fragment);
  else Object.assign(last, fragment, { [field]: (last[field] ?? '') + (fragment[field] ?? '') });
}
