// The three wire formats. Each SDK is loaded when first used, to keep the idle server small.
import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { OFFICIAL_BASE_URLS, type ModelEndpoint } from '#protocol/model';
import type { Habits } from './habits';
import { reasoningDetails } from './reasoning-details';
import type { ModelConfig } from './settings';

export type Wire = 'anthropic' | 'responses' | 'chat-completions';

export interface Connection {
  sdk: LanguageModelV3;
  options: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'providerOptions'>;
}

const ANTHROPIC_OUTPUT_TOKENS = 32_000;

/** Only OpenAI itself is sure to have the Responses API. Its gateways all have the older one. */
export function wireOf({ provider, baseUrl }: ModelEndpoint): Wire {
  if (provider === 'anthropic') return 'anthropic';
  return baseUrl === OFFICIAL_BASE_URLS.openai ? 'responses' : 'chat-completions';
}

/** A redirect would take the key and the conversation to an address that nobody chose. */
export const fetchDirectly: typeof fetch = (url, init) =>
  fetch(url, { ...init, redirect: 'manual' });

export async function connect(
  wire: Wire,
  config: ModelConfig,
  habits: Habits,
): Promise<Connection> {
  // Both are always given, as the SDKs would otherwise take them from the environment.
  const endpoint = { baseURL: config.baseUrl, apiKey: config.apiKey, fetch: fetchDirectly };
  switch (wire) {
    case 'anthropic': {
      const { createAnthropic } = await import('@ai-sdk/anthropic');
      const thinking = { type: 'adaptive', display: 'summarized' };
      return {
        sdk: createAnthropic(endpoint)(config.model),
        options: {
          maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS,
          providerOptions: { anthropic: habits.asksForReasoning ? { thinking } : {} },
        },
      };
    }
    case 'responses': {
      const { createOpenAI } = await import('@ai-sdk/openai');
      const reasoningSummary = habits.asksForReasoning ? 'auto' : undefined;
      return {
        sdk: createOpenAI(endpoint).responses(config.model),
        options: { providerOptions: { openai: { store: false, reasoningSummary } } },
      };
    }
    case 'chat-completions': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      const provider = createOpenAICompatible({
        ...endpoint,
        // The SDK files thought signatures under this name, and sends back only those of "google".
        name: 'google',
        includeUsage: habits.asksForUsage,
        metadataExtractor: reasoningDetails,
      });
      return { sdk: provider(config.model), options: {} };
    }
  }
}
