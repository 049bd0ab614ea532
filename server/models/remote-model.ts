import { setTimeout as sleep } from 'node:timers/promises';
import type { TokenUse } from '#protocol/chat-events';
import { HoldallError } from '#protocol/errors';
import { DEFAULT_CONTEXT_TOKENS, defaultWaitSecondsOf, isLocal } from '#protocol/model';
import { cutOf, halvedContext } from './cut-prompt';
import { describeFailure, failureOf, type Failure } from './failures';
import { ContextOverflow, type Listener, type Model, type ModelRequest, type Reply } from './model';
import { toPrompt } from './prompt';
import { adapt, FIRST_QUIRKS, toolsTaken, type Quirks } from './quirks';
import { readRawReply } from './raw-text';
import { readReply, ReplyLimits } from './reply-stream';
import { askServer, howToRaise, listedModel, type ServerFacts } from './server-facts';
import type { ModelConfig } from './settings';
import { estimatedUse, requestTokens } from './tokens';
import { connect, wireOf, type Wire } from './wires';

export interface RemoteOptions {
  wire?: Wire;
  /** One pause for each new attempt, where the server names none itself. */
  pausesMs?: number[];
}

const PAUSES_MS = [1000, 3000, 8000, 20_000];
const LONGEST_PAUSE_MS = 120_000;
/** OpenRouter holds back the price of this many from the balance, or else of the model's most. */
const RESERVED_OUTPUT_TOKENS = 16_000;
/** Less than this holds the instructions and hardly one file. */
const SMALL_CONTEXT_TOKENS = 16_000;
const PADDING = '\n\nThese words only make the prompt longer.';
const IMAGE_NOTE = 'The model did not accept an image, and goes on without seeing it.';

/** A model behind an HTTP API. */
export class RemoteModel implements Model {
  readonly name: string;
  readonly #wire: Wire;
  readonly #pausesMs: number[];
  #quirks = FIRST_QUIRKS;
  #facts: ServerFacts | undefined;
  #learnedTokens: number | undefined;

  constructor(
    readonly config: ModelConfig,
    { wire = wireOf(config), pausesMs = PAUSES_MS }: RemoteOptions = {},
  ) {
    this.name = config.model;
    this.#wire = wire;
    this.#pausesMs = pausesMs;
  }

  get contextTokens(): number {
    const { contextTokens = Infinity, provider } = this.config;
    const known = Math.min(contextTokens, this.toldTokens ?? Infinity);
    const usual = this.listedTokens ?? DEFAULT_CONTEXT_TOKENS[provider];
    return this.#learnedTokens ?? (known < Infinity ? known : usual);
  }

  get listedTokens(): number | undefined {
    return this.#facts?.listedTokens;
  }

  /** The size of the context, as the server gave it. */
  get toldTokens(): number | undefined {
    return this.#facts?.contextTokens;
  }

  get contextAdvice(): string | undefined {
    const isSmall = (this.toldTokens ?? Infinity) < SMALL_CONTEXT_TOKENS;
    return isSmall && this.#facts ? howToRaise(this.#facts) : undefined;
  }

  async prepare(listener: Listener): Promise<void> {
    const before = this.#facts;
    // Only a server that the user runs can have been given more room since.
    if (before && !before.program && !isLocal(this.config)) return;
    this.#facts = await askServer(this.config, before?.program, listener);
    if (this.toldTokens !== before?.contextTokens) this.forgetContextSize();
  }

  async listedPrice(): ReturnType<Model['listedPrice']> {
    const { config } = this;
    // An address alone would not tell the user's own model from a gateway to a hosted one.
    if (this.#facts?.program && isLocal(config)) return () => 0;
    return ((await listedModel(config)) ?? (await listedModel(config, { byName: true })))?.priceOf;
  }

  forgetContextSize(): void {
    this.#learnedTokens = undefined;
  }

  async respond(request: ModelRequest, listener: Listener): Promise<Reply> {
    const reply = await this.#persist(request, listener);
    const mayCut = this.#facts?.program !== undefined || isLocal(this.config);
    const cut = mayCut ? await this.#cutOf(request, reply, listener) : undefined;
    if (!cut) return { ...reply, contextTokens: this.contextTokens };

    const cause = 'The server left out part of the conversation, so its reply was set aside.';
    const advice = howToRaise({
      ...this.#facts,
      contextTokens: this.toldTokens ?? cut.contextTokens,
    });
    listener.onEvent({ type: 'note', text: `${cause} ${advice}` });
    listener.onEvent({ type: 'waiting', text: 'Asking again with less…' });
    this.#learnContext(cut, request);
    throw new ContextOverflow('the server cut the prompt short', advice);
  }

  async #cutOf(
    request: ModelRequest,
    { message }: Reply,
    { signal, onUsage }: Listener,
  ): Promise<ReturnType<typeof cutOf>> {
    const read = message.usage?.input ?? 0;
    const contextTokens = halvedContext(read, this.toldTokens);
    const cut = cutOf(request, message, this.toldTokens);
    const mayBeHalved = this.#facts?.program === 'Ollama' || requestTokens(request) > 2 * read;
    if (cut || !contextTokens || !mayBeHalved) return cut;
    // If a longer prompt gets the same count, both were cut.
    const longer = { ...request, system: request.system + PADDING };
    const quiet = { signal, onUsage, onEvent: () => {} };
    const probe = await this.#attempt(longer, this.#quirks, quiet, 1).catch(() =>
      signal.throwIfAborted(),
    );
    return probe && probe.message.usage?.input === read ? { contextTokens } : undefined;
  }

  /** Asks until there is a reply, or no hope of one. */
  async #persist(request: ModelRequest, listener: Listener): Promise<Reply> {
    const { signal, onEvent } = listener;
    const pausesMs = [...this.#pausesMs];
    const known = this.#quirks;
    for (let quirks = known; ;) {
      try {
        const reply = await this.#attempt(request, quirks, listener);
        if (quirks.refusedImages !== known.refusedImages)
          onEvent({ type: 'note', text: IMAGE_NOTE });
        const taken = toolsTaken(request.tools, quirks);
        const names = request.tools.flatMap((tool) => (taken.includes(tool) ? [] : tool.name));
        const text = `This model's server refused ${names.join(', ')}, so the agent goes on without.`;
        if (names.length > 0) onEvent({ type: 'note', text });
        // A quirk is a guess until a request has gone through with it.
        if (quirks !== known) this.#quirks = quirks;
        return reply;
      } catch (error) {
        signal.throwIfAborted();
        const failure = failureOf(error, this.config);
        const adapted = adapt(quirks, failure, request);
        if (adapted) {
          quirks = adapted;
          continue;
        }
        if (failure.kind === 'overflow') {
          this.#learnContext(failure, request);
          throw new ContextOverflow(failure.detail, this.contextAdvice);
        }
        const usual = failure.kind === 'passing' ? pausesMs.shift() : undefined;
        const pause = failure.retryAfterMs ?? usual ?? 0;
        // The SDK's error is not kept as the cause: it holds the request, and may quote the key.
        if (usual === undefined || pause > LONGEST_PAUSE_MS) {
          throw new HoldallError('model-failed', describeFailure(failure));
        }
        onEvent({
          type: 'waiting',
          text: `${failure.cause} Trying again.`,
          until: Date.now() + pause,
        });
        await sleep(pause, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }

  /** A size that was known already and still overflowed shows that the estimates run low. */
  #learnContext(
    { contextTokens: stated = Infinity }: Pick<Failure, 'contextTokens'>,
    request: ModelRequest,
  ): void {
    const refused = Math.min(this.contextTokens, requestTokens(request));
    this.#learnedTokens = stated < refused ? stated : Math.floor(0.8 * refused);
  }

  /** The limit counts towards the context, of which a fifth is kept free for the reply. */
  #outputLimit(): number | undefined {
    const most = this.#facts?.reservedOutputTokens;
    return most && Math.min(most, RESERVED_OUTPUT_TOKENS, Math.floor(this.contextTokens / 5));
  }

  async #attempt(
    request: ModelRequest,
    quirks: Quirks,
    { signal, onEvent, onUsage }: Listener,
    maxOutputTokens = this.#outputLimit(),
  ): Promise<Reply> {
    const [wire, config] = [this.#wire, this.config];
    const source = `v3 ${wire} ${config.baseUrl} ${this.name}`;
    const { sdk, options } = await connect(wire, config, quirks);
    const tools = toolsTaken(request.tools, quirks);
    const waitSeconds = config.waitSeconds ?? defaultWaitSecondsOf(config);
    const limits = new ReplyLimits(waitSeconds, this.toldTokens ?? Infinity);
    let usage: TokenUse | undefined;
    try {
      const { stream } = await sdk.doStream({
        ...options,
        maxOutputTokens: maxOutputTokens ?? options.maxOutputTokens,
        prompt: toPrompt(request, { wire, source, quirks }),
        tools: tools.map(({ name, description, parameters }) => ({
          type: 'function',
          name,
          description,
          inputSchema: parameters,
          // The Responses API is strict unless told otherwise, and then has no optional parameters.
          strict: wire === 'responses' ? false : undefined,
        })),
        includeRawChunks: true,
        abortSignal: AbortSignal.any([signal, limits.signal]),
      });
      const parts = limits.watch(stream);
      const reply = await (wire === 'chat-completions'
        ? readRawReply(parts, source, onEvent, request)
        : readReply(parts, source, onEvent));
      reply.message.preambleChars = request.system.length + JSON.stringify(tools).length;
      usage = reply.message.usage ?? estimatedUse(request, limits.writtenChars);
      return reply;
    } catch (error) {
      if (limits.writtenChars > 0) usage = estimatedUse(request, limits.writtenChars);
      limits.signal.throwIfAborted();
      throw error;
    } finally {
      limits.end();
      if (usage) onUsage?.(usage);
    }
  }
}
