// Ollama and LM Studio make a long prompt fit by leaving parts out, and say nothing. Only the
// number of tokens that they report having read gives it away.
import type { AssistantMessage, ModelMessage, ModelRequest } from './model';
import { requestTokens } from './tokens';

/** Below any real context. A server that reports less is not counting the whole prompt. */
const LEAST_CREDIBLE_TOKENS = 1000;
/** A cut prompt ends this close to the brim, at most. */
const BRIM_TOKENS = 8;
const KEPT_TOKENS = 16;
const SMALLEST_CONTEXT_TOKENS = 2048;

/** Whether the server read less than was sent. If the report shows the context's size, that too. */
export function cutOf(
  request: ModelRequest,
  { usage, native, preambleChars }: AssistantMessage,
  toldTokens: number | undefined,
): { contextTokens?: number } | undefined {
  const read = usage?.input ?? 0;
  if (read < LEAST_CREDIBLE_TOKENS) return undefined;
  const brim = brimOf(read, toldTokens);
  // A prompt can come close to a power of two by chance, but hardly while looking much longer.
  const looksLonger = toldTokens !== undefined || requestTokens(request) > 1.4 * read;
  if (read <= brim && brim - read <= BRIM_TOKENS && looksLonger) return { contextTokens: brim };

  const { system, messages } = request;
  // Within one turn a prompt only grows, unless tools are switched off. Between turns, a template
  // may drop old reasoning.
  const at = messages.findLastIndex(({ role }) => role !== 'tool');
  const last = messages[at];
  const isSameModel = last?.role === 'assistant' && last.native?.source === native?.source;
  const before =
    isSameModel && last.preambleChars === preambleChars ? last.usage?.input : undefined;
  const least = Math.max(
    leastTokens([{ text: system }, ...messages]),
    before === undefined ? 0 : before + leastTokens(messages.slice(at)),
  );
  // A server that always reports the same number tells nothing by it.
  return read < 0.95 * least && read !== before ? {} : undefined;
}

/**
 * Newer Ollama cuts a long prompt to half the context, and the few tokens that it always keeps.
 * Gives the context's size if the count fits that, as a whole prompt's also can.
 */
export function halvedContext(read: number, toldTokens: number | undefined): number | undefined {
  const brim = brimOf(read, toldTokens);
  const over = read - brim / 2;
  return read >= LEAST_CREDIBLE_TOKENS && over >= 0 && over <= KEPT_TOKENS ? brim : undefined;
}

function brimOf(read: number, toldTokens: number | undefined): number {
  return toldTokens ?? 2 ** Math.ceil(Math.log2(Math.max(read, SMALLEST_CONTEXT_TOKENS)));
}

/** No tokenizer gets by with less than a token for each word. */
function leastTokens(messages: Pick<ModelMessage, 'text'>[]): number {
  return messages.reduce((sum, { text }) => {
    const words = text.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;
    return sum + Math.min(words, text.length / 5);
  }, 0);
}
