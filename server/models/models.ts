import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { HoldallError } from '#protocol/errors';
import type { ConnectionTest, ModelEndpoint, ModelUpdate } from '#protocol/model';
import { describeFailure, failureOf } from './failures';
import type { Model, ModelRequest } from './model';
import { RemoteModel, type RemoteOptions } from './remote-model';
import type { ModelSettings } from './settings';
import { fetchDirectly } from './wires';

// A local server may have to load the model first.
const TEST_MS = 120_000;
const LIST_MS = 15_000;

const TEST_REQUEST: ModelRequest = {
  system: 'This is a connection test.',
  messages: [{ role: 'user', text: 'Call the Ping tool.' }],
  tools: [
    {
      name: 'Ping',
      description: 'Shows that tool calls work.',
      parameters: { type: 'object', properties: {} },
    },
  ],
};

const Listing = z.object({ data: z.array(z.object({ id: z.string() })) });

/** The chosen model, and ways to try one before choosing it. */
export class Models {
  #current: RemoteModel | undefined;

  constructor(
    readonly settings: ModelSettings,
    private readonly options: RemoteOptions = {},
  ) {}

  /** The same object while the choice stands, as it learns what its server takes. */
  current(): Model | undefined {
    const config = this.settings.current();
    if (!isDeepStrictEqual(config, this.#current?.config)) {
      this.#current = config && new RemoteModel(config, this.options);
    }
    return this.#current;
  }

  async test(update: ModelUpdate): Promise<ConnectionTest> {
    const model = new RemoteModel(this.settings.withKey(update), { pausesMs: [] });
    const signal = AbortSignal.timeout(TEST_MS);
    const started = Date.now();
    try {
      const { message } = await model.respond(TEST_REQUEST, { signal, onEvent: () => {} });
      return { milliseconds: Date.now() - started, callsTools: message.calls.length > 0 };
    } catch (error) {
      if (!signal.aborted) throw error;
      throw new HoldallError('model-failed', `The model gave no answer in ${TEST_MS / 1000} s.`);
    }
  }

  async list(unkeyed: ModelEndpoint): Promise<string[]> {
    const endpoint = this.settings.withKey(unkeyed);
    const { provider, baseUrl, apiKey } = endpoint;
    const [path, headers] =
      provider === 'anthropic'
        ? ['models?limit=1000', { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }]
        : ['models', apiKey ? { authorization: `Bearer ${apiKey}` } : undefined];
    const fail = (error: unknown): never => {
      throw new HoldallError('model-failed', describeFailure(failureOf(error, endpoint)));
    };
    const signal = AbortSignal.timeout(LIST_MS);
    const response = await fetchDirectly(`${baseUrl}/${path}`, { headers, signal }).catch(fail);
    const listing = Listing.safeParse(await response.json().catch(() => undefined)).data;
    if (listing) return listing.data.map(({ id }) => id).sort();
    return fail({ statusCode: response.ok ? 404 : response.status, message: 'no list of models' });
  }
}
