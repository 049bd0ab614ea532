import { HoldallError, messageOf } from '#protocol/errors';
import { OFFICIAL_BASE_URLS, urlOf } from '#protocol/model';
import type { ModelChoice, ModelConnection, ModelEndpoint } from '#protocol/model';
import type { ModelUpdate, Provider } from '#protocol/model';
import { newId } from '#protocol/schema';
import type { Setting, Settings } from '../storage/settings';

export interface ModelEnvironment extends Partial<ModelUpdate> {
  /** From the providers' usual variables. A key alone chooses no provider. */
  providerKeys?: Partial<Record<Provider, string>>;
}

/** With a checked URL and its key, which is empty where the server needs none. */
export type Keyed<T extends ModelEndpoint> = T & { apiKey: string };
export type ModelConfig = Keyed<ModelUpdate>;

/** A connection with its key. */
interface Entry extends ModelConfig {
  id: string;
}

const FROM_ENVIRONMENT = 'environment';
export const NO_SUCH_MODEL = new HoldallError(
  'not-found',
  'There is no such model. It may have been removed',
);

/** The connections, of which the first is the default, and the rules for where a key may go (S1). */
export class ModelSettings {
  readonly #stored: Setting<Entry[]>;
  readonly #fixed: Entry | undefined;

  constructor(
    settings: Settings,
    private readonly environment: ModelEnvironment,
  ) {
    this.#stored = settings.define<Entry[]>('models', []);
    const fixed = configOf(environment);
    this.#fixed = fixed && { ...fixed, id: FROM_ENVIRONMENT };
  }

  /** The connection with this id, or the default. */
  current(id?: string): ModelConfig | undefined {
    const entry = this.#find(id);
    return entry && this.#configOf(entry);
  }

  list(): ModelConnection[] {
    return this.#entries().map((entry) => ({
      ...withoutKey(this.#configOf(entry)),
      id: entry.id,
      fromEnvironment: entry === this.#fixed,
    }));
  }

  /** Changes the connection with this id, or adds it. Without an id it is the default. */
  save(update: ModelUpdate, id = this.#find()?.id ?? newId()): void {
    this.#assertFree(id);
    const entry = { ...this.#withOwnKey(update, id), id };
    const stored = this.#stored.get();
    const at = stored.findIndex((each) => each.id === id);
    this.#stored.set(at < 0 ? [...stored, entry] : stored.with(at, entry));
  }

  remove(id = this.#find()?.id): void {
    this.#assertFree(id);
    this.#stored.set(this.#stored.get().filter((each) => each.id !== id));
  }

  makeDefault(id: string): void {
    this.#assertFree(this.#fixed?.id);
    const entry = this.#find(id);
    if (!entry) throw NO_SUCH_MODEL;
    this.#stored.set([entry, ...this.#stored.get().filter((each) => each.id !== id)]);
  }

  /** A provider's usual variable is for that provider's own address alone. */
  withKey<T extends ModelEndpoint>(endpoint: T, id?: string): Keyed<T> {
    const keyed = this.#withOwnKey(endpoint, id);
    const { provider, baseUrl, apiKey } = keyed;
    if (apiKey || baseUrl !== officialUrlOf(provider)) return keyed;
    return { ...keyed, apiKey: this.environment.providerKeys?.[provider]?.trim() ?? '' };
  }

  /** A key that is left out is the connection's own, or another's at the very same address. */
  #withOwnKey<T extends ModelEndpoint>(endpoint: T, id?: string): Keyed<T> {
    const baseUrl = checkedUrl(endpoint.baseUrl);
    const there = this.#entries().filter((each) => each.baseUrl === baseUrl);
    const known = there.find((each) => each.id === id) ?? there.find((each) => each.apiKey);
    return { ...endpoint, baseUrl, apiKey: checkedKey(endpoint.apiKey ?? known?.apiKey ?? '') };
  }

  #entries(): Entry[] {
    return [...(this.#fixed ? [this.#fixed] : []), ...this.#stored.get()];
  }

  #find(id?: string): Entry | undefined {
    return this.#entries().find((each) => id === undefined || each.id === id);
  }

  /** The variables also hold for a default that was chosen in the app. */
  #configOf({ id, ...config }: Entry): ModelConfig {
    const { contextTokens = config.contextTokens, waitSeconds = config.waitSeconds } =
      id === this.#find()?.id ? this.environment : {};
    return this.withKey({ ...config, contextTokens, waitSeconds });
  }

  #assertFree(id: string | undefined): void {
    if (id !== FROM_ENVIRONMENT) return;
    const message = 'HOLDALL_PROVIDER sets the model. Start the server without it to choose here';
    throw new HoldallError('conflict', message);
  }
}

function withoutKey({ apiKey, ...choice }: ModelConfig): ModelChoice {
  return { ...choice, hasKey: apiKey !== '' };
}

function officialUrlOf(provider: Provider): string | undefined {
  return provider === 'openai-compatible' ? undefined : OFFICIAL_BASE_URLS[provider];
}

function configOf(environment: ModelEnvironment): ModelConfig | undefined {
  const { provider, model, contextTokens, api, waitSeconds, providerKeys } = environment;
  if (!provider && !model && !environment.baseUrl) return undefined;
  const baseUrl = environment.baseUrl || (provider && officialUrlOf(provider));
  if (!provider || !model || !baseUrl) {
    const missing = !provider ? 'PROVIDER' : !model ? 'MODEL' : 'BASE_URL';
    throw new HoldallError('cannot-start', `To use a model, set HOLDALL_${missing} as well`);
  }
  const apiKey = environment.apiKey || providerKeys?.[provider] || '';
  try {
    const checked = { baseUrl: checkedUrl(baseUrl), apiKey: checkedKey(apiKey) };
    return { provider, model, contextTokens, api, waitSeconds, ...checked };
  } catch (cause) {
    throw new HoldallError('cannot-start', messageOf(cause), { cause });
  }
}

function checkedUrl(text: string): string {
  const url = urlOf(text);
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
