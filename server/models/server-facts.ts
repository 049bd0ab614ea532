// What a server says of itself when asked. Above all, how much context it really gives a model.
import * as z from 'zod/mini';
import type { TokenUse } from '#protocol/chat-events';
import { isLocal, OFFICIAL_BASE_URLS, type ModelUpdate } from '#protocol/model';
import { fetchJson } from './http';
import type { Listener } from './model';
import { offeredAt, Size, type Offered } from './offered';
import type { ModelConfig } from './settings';

/** The servers that people run themselves. Each keeps its size outside the common API. */
export type Program = 'Ollama' | 'llama.cpp' | 'LM Studio';

export interface ServerFacts extends Omit<Offered, 'id'> {
  program?: Program;
  /** The size of the context in the table, for a server that tells none. */
  listedTokens?: number;
}

interface Inquiry {
  model: string;
  /** Asks at a path beside `/v1`. Gives nothing unless the answer has this shape. */
  ask: <T>(path: string, shape: z.ZodMiniType<T>, body?: object) => Promise<T | undefined>;
  onLoading: () => void;
}

/** Gives nothing if the server is another program. */
type Probe = (inquiry: Inquiry) => Promise<Pick<ServerFacts, 'contextTokens'> | undefined>;

const ASK_MS = 5000;

const OllamaRunning = z.object({
  models: z.nullable(z.array(z.object({ name: z.string(), context_length: Size }))),
});
const LlamaProps = z.object({ default_generation_settings: z.object({ n_ctx: Size }) });
const StudioModels = z.object({
  data: z.array(z.object({ id: z.string(), state: z.string(), loaded_context_length: Size })),
});

const PROBES: Record<Program, Probe> = {
  async Ollama({ model, ask, onLoading }) {
    const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
    const isIt = ({ name }: { name: string }): boolean => names.includes(name.toLowerCase());
    const before = await ask('/api/ps', OllamaRunning);
    if (!before) return undefined;
    if (!before.models?.some(isIt)) onLoading();
    // The size is chosen at loading, and another client may have asked for more than we will get.
    // A request without a prompt loads the model just as our next one would.
    await ask('/api/generate', z.unknown(), { model, stream: false });
    const running = await ask('/api/ps', OllamaRunning);
    return { contextTokens: running?.models?.find(isIt)?.context_length };
  },

  async 'llama.cpp'({ model, ask }) {
    const props = await ask(`/props?model=${encodeURIComponent(model)}`, LlamaProps);
    return props && { contextTokens: props.default_generation_settings.n_ctx };
  },

  async 'LM Studio'({ model, ask }) {
    const models = (await ask('/api/v0/models', StudioModels))?.data;
    return (
      models && { contextTokens: models.find(({ id }) => id === model)?.loaded_context_length }
    );
  },
};

const WAYS_TO_RAISE: Record<Program, string> = {
  Ollama: 'set Context length in its app, or start it with OLLAMA_CONTEXT_LENGTH=32768',
  'llama.cpp': 'start llama-server with --ctx-size 32768',
  'LM Studio': 'load the model again with a larger Context Length',
};

interface ListedModel {
  contextTokens?: number;
  /** In dollars, for one request that is made now. Rates can depend on its size and on the hour. */
  priceOf: (usage: TokenUse) => number | undefined;
}

export async function askServer(
  config: ModelConfig,
  known: Program | undefined,
  { signal, onEvent }: Listener,
): Promise<ServerFacts> {
  const { provider, baseUrl, model } = config;
  const fromTable = async (byName = false): Promise<ServerFacts> => ({
    listedTokens: (await listedModel(config, { byName }))?.contextTokens,
  });
  if (baseUrl === OFFICIAL_BASE_URLS.openai) return fromTable();
  const soon = (): AbortSignal => AbortSignal.any([signal, AbortSignal.timeout(ASK_MS)]);
  const orNothing = (): undefined => void signal.throwIfAborted();

  const offered = known ? undefined : await offeredAt(config, soon()).catch(orNothing);
  const listed = offered?.find(({ id }) => id === model);
  if (listed?.contextTokens) return listed;
  const hosted = isLocal(config) ? {} : await fromTable();
  if (hosted.listedTokens) return hosted;
  if (provider === 'anthropic' || !baseUrl.endsWith('/v1')) return fromTable(true);

  const inquiry: Inquiry = {
    model,
    async ask(path, shape, body) {
      const url = baseUrl.replace(/\/v1$/, '') + path;
      const json = fetchJson(config, url, { body, signal: body ? signal : soon() });
      return shape.safeParse(await json.catch(orNothing)).data;
    },
    onLoading: () => onEvent({ type: 'waiting', text: `Loading ${model}…` }),
  };
  for (const program of known ? [known] : (Object.keys(PROBES) as Program[])) {
    const facts = await PROBES[program](inquiry);
    if (facts) return { program, ...facts };
  }
  return fromTable(true);
}

export function howToRaise({ program, contextTokens }: ServerFacts): string {
  const size = contextTokens
    ? `only ${contextTokens.toLocaleString('en')} tokens of`
    : 'too little';
  const way = program ? WAYS_TO_RAISE[program] : "see the server's settings, or use another model";
  return `${program ?? 'The server'} gives this model ${size} context. For more, ${way}.`;
}

/**
 * What is publicly known of a hosted model, from a table that comes with its package. By the
 * provider's address or, with `byName`, as behind a gateway, by the model's name alone.
 */
export async function listedModel(
  { baseUrl, model }: Pick<ModelUpdate, 'baseUrl' | 'model'>,
  { byName = false } = {},
): Promise<ListedModel | undefined> {
  const { calcPrice } = await import('@pydantic/genai-prices');
  const options = byName ? {} : { providerApiUrl: baseUrl };
  const listed = calcPrice({}, model, options)?.model;
  const priceOf = ({ input, cached, cacheWritten = 0, output }: TokenUse): number | undefined => {
    const cache = { cache_read_tokens: cached, cache_write_tokens: cacheWritten };
    const usage = { input_tokens: input, output_tokens: output, ...cache };
    return calcPrice(usage, model, options)?.total_price;
  };
  return listed && { contextTokens: listed.context_window, priceOf };
}
