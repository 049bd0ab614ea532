import { isDeepStrictEqual } from 'node:util';
import { HoldallError } from '#protocol/errors';
import { connectionFor, type ChatModel } from '#protocol/model';
import type { ConnectionTest, ModelEndpoint, ModelUpdate } from '#protocol/model';
import { describeFailure, failureOf } from './failures';
import type { Model, ModelRequest } from './model';
import { offeredAt } from './offered';
import { RemoteModel, type RemoteOptions } from './remote-model';
import type { ModelSettings } from './settings';

// A local server may have to load the model first.
const TEST_MS = 240_000;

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

/** The connected models, and ways to try one before connecting it. */
export class Models {
  #known: RemoteModel[] = [];

  constructor(
    readonly settings: ModelSettings,
    private readonly options: RemoteOptions = {},
  ) {}

  /**
   * The model of this connection, or the default. It is the same object while its settings stand,
   * as it learns what its server takes.
   */
  current(connectionId?: string): Model | undefined {
    const configs = this.settings.list().map(({ id }) => this.settings.current(id));
    const has = (model: RemoteModel, config: unknown): boolean =>
      isDeepStrictEqual(model.config, config);
    this.#known = this.#known.filter((model) => configs.some((config) => has(model, config)));

    const config = this.settings.current(connectionId);
    const known = this.#known.find((model) => has(model, config));
    if (known || !config) return known;
    const model = new RemoteModel(config, this.options);
    this.#known.push(model);
    return model;
  }

  /** The model that may be given this chat, and what keeps the chat to it. */
  answering(chat: ChatModel): { model: Model; kept: Required<ChatModel> } | undefined {
    const connection = connectionFor(chat, this.settings.list());
    const model = connection && this.current(connection.id);
    return model && { model, kept: this.choice(connection.id) };
  }

  /** A choice of a connection that is gone gets a URL that none will have. */
  choice(connectionId: string): Required<ChatModel> {
    return { connectionId, modelUrl: this.settings.current(connectionId)?.baseUrl ?? '' };
  }

  async test(
    update: ModelUpdate,
    connectionId?: string,
    cancel?: AbortSignal,
  ): Promise<ConnectionTest> {
    const model = new RemoteModel(this.settings.withKey(update, connectionId), { pausesMs: [] });
    const timeout = AbortSignal.timeout(TEST_MS);
    const listener = { signal: AbortSignal.any([timeout, cancel ?? timeout]), onEvent: () => {} };
    try {
      await model.prepare(listener);
      const started = Date.now();
      const { message } = await model.respond(TEST_REQUEST, listener);
      return {
        milliseconds: Date.now() - started,
        callsTools: message.calls.length > 0,
        contextTokens: model.toldTokens ?? model.listedTokens,
        advice: model.contextAdvice,
      };
    } catch (error) {
      if (!listener.signal.aborted) throw error;
      const when = timeout.aborted ? `in ${TEST_MS / 1000} s` : 'before the test was cancelled';
      throw new HoldallError('model-failed', `The model gave no answer ${when}.`);
    }
  }

  async list(unkeyed: ModelEndpoint, connectionId?: string): Promise<string[]> {
    const endpoint = this.settings.withKey(unkeyed, connectionId);
    const offered = await offeredAt(endpoint).catch((error: unknown) => {
      throw new HoldallError('model-failed', describeFailure(failureOf(error, endpoint)));
    });
    return offered.map(({ id }) => id).sort();
  }
}
