// Which models answer. Only the owner's devices may use these routes.
//
//   GET    /api/models                       → ModelConnection[], the default first
//   PUT    /api/models/:id     ModelUpdate   → the same; adds or changes one
//   DELETE /api/models/:id                   → the same; forgets one and its key
//   POST   /api/models/:id/default           → the same
//   GET    /api/model                        → { current?: ModelConnection, fromEnvironment }
//   PUT, DELETE /api/model                   → as with the default's id
//   POST   /api/model/test     ModelUpdate   → ConnectionTest; saves nothing
//   POST   /api/model/list     ModelEndpoint → string[], the models that the server offers
//
// Test and list take `?connection=ID`, to use the key stored with that one. Every change sends the
// notice `settings`. A model that cannot be reached or refuses gives `model-failed`, with the cause
// and what to do. Changing a default that the environment sets gives `conflict`.
import * as z from 'zod/mini';
import type { Conversation } from './conversations';

export const Provider = z.enum(['anthropic', 'openai', 'openai-compatible', 'google']);
export type Provider = z.infer<typeof Provider>;

/** OpenAI has two APIs, and other servers copy one or both. */
export const OpenAiApi = z.enum(['responses', 'chat-completions']);
export type OpenAiApi = z.infer<typeof OpenAiApi>;

export const LEAST_CONTEXT_TOKENS = 2000;
export const LONGEST_WAIT_SECONDS = 24 * 3600;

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
  /** The most context to use. Left out: what the server or the table tells, or `DEFAULT_CONTEXT_TOKENS`. */
  contextTokens: z.optional(z.int().check(z.minimum(LEAST_CONTEXT_TOKENS))),
  /** Left out: `defaultApiOf` the endpoint. Anthropic and Google have only their own. */
  api: z.optional(OpenAiApi),
  /** How long the server may be silent. Left out: `defaultWaitSecondsOf` the endpoint. */
  waitSeconds: z.optional(z.int().check(z.minimum(1), z.maximum(LONGEST_WAIT_SECONDS))),
});
export type ModelUpdate = z.infer<typeof ModelUpdate>;

/** The model as clients see it: never with its key. */
export interface ModelChoice extends Omit<ModelUpdate, 'apiKey'> {
  hasKey: boolean;
}

export interface ModelConnection extends ModelChoice {
  id: string;
  /** Set by `HOLDALL_PROVIDER` and its companions, so Settings can show and test it, no more. */
  fromEnvironment: boolean;
}

/** What a chat is kept to. A chat that no model has answered has neither. */
export type ChatModel = Pick<Conversation, 'connectionId' | 'modelUrl'>;

/**
 * The connection that may answer a chat, of a list with the default first. One that was given
 * another base URL is another provider, and does not count.
 */
export function connectionFor(
  { connectionId, modelUrl }: ChatModel,
  connections: ModelConnection[],
): ModelConnection | undefined {
  return connections.find(
    ({ id, baseUrl }) => id === (connectionId ?? id) && baseUrl === (modelUrl ?? baseUrl),
  );
}

export interface ConnectionTest {
  milliseconds: number;
  /** False if the model answered in words when asked to call a tool: it cannot work on files. */
  callsTools: boolean;
  /** The size of the context, where the server tells it. */
  contextTokens?: number;
  /** Where that is small: how to raise it. */
  advice?: string;
}

export const DEFAULT_CONTEXT_TOKENS: Record<Provider, number> = {
  anthropic: 200_000,
  openai: 128_000,
  google: 1_000_000,
  'openai-compatible': 64_000,
};

export const OFFICIAL_BASE_URLS = {
  anthropic: 'https://api.anthropic.com/v1',
  openai: 'https://api.openai.com/v1',
  google: 'https://generativelanguage.googleapis.com/v1beta',
} as const;

/** Loopback, the private and Tailscale ranges, and names that only a private network resolves. */
const LOCAL_HOST =
  /^(10|127|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+$|^\[(::1\]|f[cde])|^[\w-]+$|\.(localhost|local|lan|internal|home\.arpa|ts\.net)$/;

export function isLocal({ baseUrl }: Pick<ModelEndpoint, 'baseUrl'>): boolean {
  return LOCAL_HOST.test(urlOf(baseUrl)?.hostname ?? '');
}

/** Without a graphics card, reading a long prompt can take a quarter of an hour. */
export function defaultWaitSecondsOf(endpoint: Pick<ModelEndpoint, 'baseUrl'>): number {
  return isLocal(endpoint) ? 30 * 60 : 5 * 60;
}

/** Only OpenAI itself is sure to have the Responses API. Its gateways all have the older one. */
export function defaultApiOf({ baseUrl }: Pick<ModelEndpoint, 'baseUrl'>): OpenAiApi {
  return baseUrl === OFFICIAL_BASE_URLS.openai ? 'responses' : 'chat-completions';
}

/** Where a model runs, as people say it: a preset's name, or else the host. */
export function placeOf({ baseUrl }: Pick<ModelEndpoint, 'baseUrl'>): string {
  const preset = MODEL_PRESETS.find((each) => each.baseUrl === baseUrl);
  return preset?.name ?? urlOf(baseUrl)?.host ?? baseUrl;
}

/** Safari has `URL.canParse` only from 17 on. */
export function urlOf(text: string): URL | undefined {
  try {
    return new URL(text.trim());
  } catch {
    return undefined;
  }
}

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
  { ...hosted, name: 'Gemini', provider: 'google', baseUrl: OFFICIAL_BASE_URLS.google, model: '' },
  { ...hosted, name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', model: '' },
  { ...hosted, name: 'DeepSeek', baseUrl: 'https://api.deepseek.com/v1', model: '' },
  { ...local, name: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1' },
  { ...local, name: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1' },
  { ...local, name: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1' },
  { ...local, name: 'Other OpenAI-compatible', baseUrl: '' },
];
