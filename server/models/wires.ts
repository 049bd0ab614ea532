// The three wire formats. Each SDK is loaded when first used, to keep the idle server small.
import type { LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { OFFICIAL_BASE_URLS, type ModelEndpoint } from '#protocol/model';
import type { Quirks } from './quirks';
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

/** A web site answers any path with a page, and LM Studio answers an unknown one with a 200. */
const fetchStream: typeof fetch = async (url, init) => {
  const response = await fetchDirectly(url, init);
  const type = /text\/html|application\/json/.exec(response.headers.get('content-type') ?? '')?.[0];
  if (!response.ok || !type) return response;
  // A home-made server may send its events under either type.
  const body = await response.text();
  const status = /^data:/m.test(body) ? 200 : 404;
  return new Response(body, { status, statusText: `it answered with ${type}` });
};

export async function connect(
  wire: Wire,
  config: ModelConfig,
  quirks: Quirks,
): Promise<Connection> {
  // Both are always given, as the SDKs would otherwise take them from the environment.
  const endpoint = { baseURL: config.baseUrl, apiKey: config.apiKey, fetch: fetchStream };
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
        // The SDK files thought signatures under this name, and sends back only those of "google".
        name: 'google',
        includeUsage: quirks.asksForUsage,
        metadataExtractor: reasoningDetails,
        transformRequestBody: (body) => ({ ...body, ...caching }),
      });
      return { sdk: provider(config.model), options: {} };
    }
  }
}
