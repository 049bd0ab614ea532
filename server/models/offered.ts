import * as z from 'zod/mini';
import type { ModelEndpoint } from '#protocol/model';
import { fetchJson, Refusal } from './http';
import type { Keyed } from './settings';

/** A model in a server's list. */
export interface Offered {
  id: string;
  contextTokens?: number;
  /** Only from OpenRouter, which reserves this many against the balance unless given a limit. */
  reservedOutputTokens?: number;
}

const LIST_MS = 15_000;
const QUERIES: Partial<Record<ModelEndpoint['provider'], string>> = {
  anthropic: '?limit=1000',
  google: '?pageSize=1000',
};

export const Size = z.catch(z.optional(z.int().check(z.positive())), undefined);

const Model = z.object({
  id: z.string(),
  // As OpenRouter, vLLM, Groq and Anthropic call it.
  context_length: Size,
  max_model_len: Size,
  context_window: Size,
  max_input_tokens: Size,
  top_provider: z.catch(z.optional(z.object({ max_completion_tokens: Size })), undefined),
});
/** With no model installed, Ollama gives null. */
const Listing = z.object({ data: z.nullable(z.array(Model)) });

const GoogleModel = z.object({
  name: z.string(),
  inputTokenLimit: Size,
  supportedGenerationMethods: z.optional(z.array(z.string())),
});
const GoogleListing = z.object({ models: z.array(GoogleModel) });

export async function offeredAt(
  endpoint: Keyed<ModelEndpoint>,
  signal = AbortSignal.timeout(LIST_MS),
): Promise<Offered[]> {
  const { provider, baseUrl } = endpoint;
  const json = await fetchJson(endpoint, `${baseUrl}/models${QUERIES[provider] ?? ''}`, { signal });
  const offered = provider === 'google' ? readGoogle(json) : read(json);
  if (!offered) throw new Refusal(404, 'no list of models');
  return offered;
}

function read(json: unknown): Offered[] | undefined {
  const listing = Listing.safeParse(json).data;
  if (!listing) return undefined;
  return (listing.data ?? []).map(({ id, top_provider: top, ...model }) => ({
    id,
    contextTokens:
      model.context_length ?? model.max_model_len ?? model.context_window ?? model.max_input_tokens,
    reservedOutputTokens: top && (top.max_completion_tokens ?? Infinity),
  }));
}

function readGoogle(json: unknown): Offered[] | undefined {
  return GoogleListing.safeParse(json)
    .data?.models.filter((model) => model.supportedGenerationMethods?.includes('generateContent'))
    .map((model) => ({
      id: model.name.replace(/^models\//, ''),
      contextTokens: model.inputTokenLimit,
    }));
}
