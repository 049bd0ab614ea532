// The four wire formats. Each SDK is loaded when first used, to keep the idle server small.
import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { defaultApiOf, type OpenAiApi } from '#protocol/model';
import { fetchStream } from './http';
import type { Quirks } from './quirks';
import { reasoningFields } from './reasoning-fields';
import type { ModelConfig } from './settings';

export type Wire = 'anthropic' | 'google' | OpenAiApi;

export interface Client {
  sdk: LanguageModelV3;
  options: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'providerOptions'>;
}

/** The SDK's name for any server that speaks Chat Completions. */
export const COMPATIBLE = 'compatible';

const ANTHROPIC_OUTPUT_TOKENS = 32_000;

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
