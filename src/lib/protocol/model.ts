// Which model answers. Only the owner's devices may use these routes.
//
//   GET    /api/model                      → ModelStatus
//   PUT    /api/model       ModelUpdate    → ModelStatus, and the notice `settings`
//   DELETE /api/model                      → ModelStatus; forgets the model and its key
//   POST   /api/model/test  ModelUpdate    → ConnectionTest; saves nothing
//   POST   /api/model/list  ModelEndpoint  → string[], the models that the server offers
//
// A model that cannot be reached or refuses gives `model-failed`, with the cause and what to do.
// PUT and DELETE give `conflict` while the environment sets the model.
import * as z from 'zod/mini';

export const Provider = z.enum(['anthropic', 'openai', 'openai-compatible']);
export type Provider = z.infer<typeof Provider>;

export const ModelEndpoint = z.object({
  provider: Provider,
  /** Usually ends in `/v1`. */
  baseUrl: z.string().check(z.maxLength(2000)),
  /** Left out: keep the stored key, provided the base URL is the same (S1). Empty: no key. */
  apiKey: z.optional(z.string().check(z.maxLength(4000))),
});
export type ModelEndpoint = z.infer<typeof ModelEndpoint>;

export const ModelUpdate = z.extend(ModelEndpoint, {
  model: z.string().check(z.trim(), z.minLength(1), z.maxLength(200)),
  /** The context window. Left out: `DEFAULT_CONTEXT_TOKENS` of the provider. */
  contextTokens: z.optional(z.int().check(z.minimum(2000))),
});
export type ModelUpdate = z.infer<typeof ModelUpdate>;

/** The model as clients see it: never with its key. */
export interface ModelChoice extends Omit<ModelUpdate, 'apiKey'> {
  hasKey: boolean;
}

export interface ModelStatus {
  /** Absent while no model is connected. */
  current?: ModelChoice;
  /** Set by `HOLDALL_PROVIDER` and its companions, so Settings can show and test it, no more. */
  fromEnvironment: boolean;
}

export interface ConnectionTest {
  milliseconds: number;
  /** False if the model answered in words when asked to call a tool: it cannot work on files. */
  callsTools: boolean;
}

export const DEFAULT_CONTEXT_TOKENS: Record<Provider, number> = {
  anthropic: 200_000,
  openai: 128_000,
  'openai-compatible': 64_000,
};

export const OFFICIAL_BASE_URLS = {
  anthropic: 'https://api.anthropic.com/v1',
  openai: 'https://api.openai.com/v1',
} as const;

/** Fills in the form, no more: nothing is contacted before the user tests, lists or saves. */
export interface ModelPreset {
  name: string;
  provider: Provider;
  baseUrl: string;
  needsKey: boolean;
  /** A model to start from. Empty where it depends on what the user has installed. */
  model: string;
}

const hosted = { provider: 'openai-compatible', needsKey: true } as const;
const local = { provider: 'openai-compatible', needsKey: false, model: '' } as const;

export const MODEL_PRESETS: readonly ModelPreset[] = [
  {
    name: 'Anthropic',
    provider: 'anthropic',
    baseUrl: OFFICIAL_BASE_URLS.anthropic,
    needsKey: true,
    model: 'claude-sonnet-5-5',
  },
  {
    name: 'OpenAI',
    provider: 'openai',
    baseUrl: OFFICIAL_BASE_URLS.openai,
    needsKey: true,
    model: 'gpt-5.5',
  },
  { ...hosted, name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', model: '' },
  { ...hosted, name: 'DeepSeek', baseUrl: 'https://api.deepseek.com/v1', model: '' },
  { ...local, name: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { ...local, name: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
  { ...local, name: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1' },
  { ...local, name: 'Other OpenAI-compatible', baseUrl: '' },
];
