import { HoldallError, messageOf } from '#protocol/errors';
import { OFFICIAL_BASE_URLS } from '#protocol/model';
import type { ModelEndpoint, ModelStatus, ModelUpdate, Provider } from '#protocol/model';
import type { Setting, Settings } from '../storage/settings';

export interface ModelEnvironment {
  provider?: Provider;
  model?: string;
  baseUrl?: string;
  apiKey?: string;
  contextTokens?: number;
  /** From the providers' usual variables. A key alone chooses no provider. */
  providerKeys?: Partial<Record<Provider, string>>;
}

/** With a checked URL and its key, which is empty where the server needs none. */
export type Keyed<T extends ModelEndpoint> = T & { apiKey: string };
export type ModelConfig = Keyed<ModelUpdate>;

/** Which model is chosen, and the rules for where its key may go (S1). */
export class ModelSettings {
  readonly #stored: Setting<ModelConfig | null>;
  readonly #fixed: ModelConfig | undefined;

  constructor(
    settings: Settings,
    private readonly environment: ModelEnvironment,
  ) {
    this.#stored = settings.define<ModelConfig | null>('model', null);
    this.#fixed = configOf(environment);
  }

  current(): ModelConfig | undefined {
    const stored = this.#stored.get();
    if (this.#fixed || !stored) return this.#fixed;
    const { contextTokens = stored.contextTokens } = this.environment;
    return this.withKey({ ...stored, contextTokens });
  }

  status(): ModelStatus {
    const config = this.current();
    const fromEnvironment = this.#fixed !== undefined;
    if (!config) return { fromEnvironment };
    const { apiKey, ...choice } = config;
    return { current: { ...choice, hasKey: apiKey !== '' }, fromEnvironment };
  }

  save(update: ModelUpdate): void {
    this.#store(this.#withOwnKey(update));
  }

  clear(): void {
    this.#store(null);
  }

  /** A provider's usual variable is for that provider's own address alone. */
  withKey<T extends ModelEndpoint>(endpoint: T): Keyed<T> {
    const keyed = this.#withOwnKey(endpoint);
    const { provider, baseUrl, apiKey } = keyed;
    if (apiKey || baseUrl !== officialUrlOf(provider)) return keyed;
    return { ...keyed, apiKey: this.environment.providerKeys?.[provider]?.trim() ?? '' };
  }

  #withOwnKey<T extends ModelEndpoint>(endpoint: T): Keyed<T> {
    const baseUrl = checkedUrl(endpoint.baseUrl);
    const known = this.#fixed ?? this.#stored.get();
    const kept = known?.baseUrl === baseUrl ? known.apiKey : '';
    return { ...endpoint, baseUrl, apiKey: checkedKey(endpoint.apiKey ?? kept) };
  }

  #store(config: ModelConfig | null): void {
    if (this.#fixed) {
      const message = 'HOLDALL_PROVIDER sets the model. Start the server without it to choose here';
      throw new HoldallError('conflict', message);
    }
    this.#stored.set(config);
  }
}

function officialUrlOf(provider: Provider): string | undefined {
  return provider === 'openai-compatible' ? undefined : OFFICIAL_BASE_URLS[provider];
}

function configOf(environment: ModelEnvironment): ModelConfig | undefined {
  const { provider, model, contextTokens, providerKeys } = environment;
  if (!provider && !model && !environment.baseUrl) return undefined;
  const baseUrl = environment.baseUrl || (provider && officialUrlOf(provider));
  if (!provider || !model || !baseUrl) {
    const missing = !provider ? 'PROVIDER' : !model ? 'MODEL' : 'BASE_URL';
    throw new HoldallError('cannot-start', `To use a model, set HOLDALL_${missing} as well`);
  }
  const apiKey = environment.apiKey || providerKeys?.[provider] || '';
  try {
    const checked = { baseUrl: checkedUrl(baseUrl), apiKey: checkedKey(apiKey) };
    return { provider, model, contextTokens, ...checked };
  } catch (cause) {
    throw new HoldallError('cannot-start', messageOf(cause), { cause });
  }
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new HoldallError(
      'bad-request',
      "The model's base URL must start with http:// or https://",
    );
  }
  // Clients see the URL, so it must hold no secret.
  if (url.username || url.password || url.search) {
    const message = "The model's base URL cannot hold a login or a query. Give the key on its own";
    throw new HoldallError('bad-request', message);
  }
  return url.origin + url.pathname.replace(/\/+$/, '');
}

function checkedKey(text: string): string {
  const key = text.trim();
  if (/^[ -~]*$/.test(key)) return key;
  throw new HoldallError(
    'bad-request',
    'The API key holds characters that no key has. Paste it again',
  );
}
