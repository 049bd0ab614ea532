// No tokenizer fits every model, so sizes are estimated, and on the high side.
import type { TokenUse } from '#protocol/chat-events';
import type { ModelMessage, ModelRequest } from './model';

const BYTES_PER_TOKEN = 3;
const TOKENS_PER_IMAGE = 1600;
const TOKENS_PER_MESSAGE = 4;

/** Most open models spend a token on every digit, so a table of figures takes far more than prose. */
export function textTokens(text: string): number {
  const digits = text.length - text.replace(/\d+/g, '').length;
  return digits + Math.ceil((Buffer.byteLength(text) - digits) / BYTES_PER_TOKEN);
}

export function messageTokens(message: ModelMessage): number {
  const calls = message.role === 'assistant' ? textTokens(JSON.stringify(message.calls)) : 0;
  const images = message.role === 'tool' ? (message.images?.length ?? 0) : 0;
  return TOKENS_PER_MESSAGE + textTokens(message.text) + calls + images * TOKENS_PER_IMAGE;
}

export function messagesTokens(messages: ModelMessage[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

export function requestTokens({ system, tools, messages }: ModelRequest): number {
  return textTokens(system) + textTokens(JSON.stringify(tools)) + messagesTokens(messages);
}

/** For a reply that came without a count. A cache that served the last request serves this one. */
export function estimatedUse(request: ModelRequest, writtenChars: number): TokenUse {
  const last = request.messages.findLast((message) => message.role === 'assistant')?.usage;
  const input = requestTokens(request);
  const cached = last?.cached ? Math.min(input, last.input) : 0;
  return { input, cached, output: Math.ceil(writtenChars / BYTES_PER_TOKEN) };
}

/** Takes out the middle of a text that is over `tokens`, and says so in its place. */
export function clip(text: string, tokens: number): string {
  const size = textTokens(text);
  if (size <= tokens) return text;
  const half = Math.max(1, Math.floor((text.length * tokens) / size / 2));
  const gap = `\n[… ${text.length - 2 * half} characters left out …]\n`;
  return text.slice(0, half) + gap + text.slice(-half);
}
