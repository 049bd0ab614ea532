import type { LanguageModelV3StreamPart } from '@ai-sdk/provider';

/** About 150,000 tokens, reasoning included. */
const MOST_CHARS = 600_000;
/** A reply cannot be longer than the context, and no token is longer than this on average. */
const CHARS_PER_TOKEN = 8;
const CHARS_PER_PART = 50;
/** For a reply that trickles on: an hour, or twelve times the longest silence if that is more. */
const LEAST_SECONDS = 3600;

export class EndlessReply extends Error {}

/** Ends a reply that never ends. Keep-alives and empty pieces count as silence. */
export class ReplyLimits {
  readonly #stop = new AbortController();
  readonly signal = this.#stop.signal;
  readonly #timers: [silence: NodeJS.Timeout, whole: NodeJS.Timeout];
  #room: number;
  /** How much the model has written so far. */
  writtenChars = 0;

  constructor(waitSeconds: number, contextTokens: number) {
    const seconds = Math.max(LEAST_SECONDS, 12 * waitSeconds);
    const silent = Object.assign(new Error(`nothing for ${waitSeconds} s`), { code: 'SILENT' });
    this.#room = Math.min(MOST_CHARS, CHARS_PER_TOKEN * contextTokens);
    this.#timers = [
      setTimeout(() => this.#stop.abort(silent), waitSeconds * 1000).unref(),
      setTimeout(() => this.#stop.abort(new EndlessReply('')), seconds * 1000).unref(),
    ];
  }

  async *watch(
    stream: AsyncIterable<LanguageModelV3StreamPart>,
  ): AsyncGenerator<LanguageModelV3StreamPart> {
    for await (const part of stream) {
      const size = 'delta' in part ? part.delta.length : part.type === 'raw' ? 0 : CHARS_PER_PART;
      if ('delta' in part) this.writtenChars += size;
      if (size > 0) this.#timers[0].refresh();
      if ((this.#room -= size) < 0) this.#stop.abort(new EndlessReply(''));
      this.signal.throwIfAborted();
      yield part;
    }
  }

  end(): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
