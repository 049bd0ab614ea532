import { messageOf } from '#protocol/errors';
import type { ModelEndpoint } from '#protocol/model';
import type { Keyed } from './settings';

/**
 * `passing` may be over in a moment; `rejected` may go through in another form; `overflow` needs a
 * shorter prompt; `denied` needs the user.
 */
export interface Failure {
  kind: 'passing' | 'rejected' | 'overflow' | 'denied';
  /** What happened, as a sentence for the user. */
  cause: string;
  advice: string;
  /** The server's own words, without the key. */
  detail: string;
  status?: number;
  retryAfterMs?: number;
  /** The size of the context, where the server names it. */
  contextTokens?: number;
}

/** The fields of the SDK's errors, of errors sent inside a stream, and of Node's. */
interface ErrorFields {
  message?: unknown;
  code?: unknown;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  error?: unknown;
  cause?: unknown;
}

const DETAIL_CHARS = 400;
// There is no common code for a full context, so it is known by each server's wording.
const OVERFLOW =
  /(prompt|input) is too long|context[ _](length|window|size|limit)|maximum prompt length|input token count|reduce the length/i;
const CONTEXT_SIZE =
  /(?:tokens > |\(TPM\): Limit |context (?:length|size|window)(?: is| of(?: only)?)? \(?)(\d{3,})/i;
/** One request is over the account's limit for a minute, so no wait would let it through. */
const OVER_RATE_LIMIT = /request too large/i;
const NO_CREDIT =
  /insufficient[ _](quota|balance|credit)|credit balance|exceeded your current quota/i;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|ERR_SSL|ERR_TLS)|CERT|SIGNATURE/;
const NO_ROUTE = /^(EAI_AGAIN|E(NET|HOST)UNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;

export function failureOf(error: unknown, { baseUrl, apiKey }: Keyed<ModelEndpoint>): Failure {
  const { statusCode, responseHeaders = {} } = fieldsOf(error);
  // An error in the middle of a stream comes with the stream's 200.
  const status = statusCode !== undefined && statusCode >= 300 ? statusCode : undefined;
  const said = wordsOf(error);
  const detail = (apiKey ? said.replaceAll(apiKey, '[key]') : said).slice(0, DETAIL_CHARS);
  const [kind, cause, advice] = diagnose(status, said, errnoIn(error), new URL(baseUrl).host);
  const retryAfterMs = retryAfterOf(responseHeaders);
  const contextTokens = Number(CONTEXT_SIZE.exec(said)?.[1]) || undefined;
  return { kind, cause, advice, detail, status, retryAfterMs, contextTokens };
}

export function describeFailure({ cause, advice, detail }: Failure): string {
  return `${cause} ${advice}${detail && ` (${detail})`}`;
}

function diagnose(
  status: number | undefined,
  said: string,
  errno: string,
  host: string,
): [Failure['kind'], string, string] {
  const later = 'Try again in a while.';
  const address = 'Check the model name and the base URL, which usually ends in /v1.';
  if (status === 402 || NO_CREDIT.test(said)) {
    return ['denied', `Your account at ${host} is out of credit.`, 'Add some, then retry.'];
  }
  if (status === 401 || status === 403) {
    return ['denied', `${host} did not accept the API key.`, 'Check the key, then retry.'];
  }
  if (status === 413 || OVER_RATE_LIMIT.test(said) || (status !== 429 && OVERFLOW.test(said))) {
    return ['overflow', 'The request is too long.', ''];
  }
  if (status === 429) return ['passing', `${host} is limiting your requests.`, later];
  if (status === 529 || /overloaded/i.test(said))
    return ['passing', `${host} is overloaded.`, later];
  if (UNREACHABLE.test(errno)) {
    return ['denied', `${host} cannot be reached.`, 'Check the base URL, and that it is running.'];
  }
  if (NO_ROUTE.test(errno)) {
    return ['passing', `${host} cannot be reached.`, "Check the server's network, then retry."];
  }
  if (status === undefined) return ['passing', `The reply from ${host} broke off.`, later];
  if (status < 400) return ['denied', `${host} points to another address.`, address];
  if (status === 404) return ['rejected', `${host} knows no such model or address.`, address];
  if (status >= 500 || status === 408) return ['passing', `${host} failed (${status}).`, later];
  return ['rejected', `${host} turned the request down.`, 'Retry, or choose another model.'];
}

function fieldsOf(error: unknown): ErrorFields {
  return typeof error === 'object' && error !== null ? error : {};
}

/** The SDK passes on a server's message only where it came in the expected shape. */
function wordsOf(error: unknown): string {
  const { message, responseBody = '', error: inner } = fieldsOf(error);
  if (typeof message !== 'string') return inner ? wordsOf(inner) : messageOf(error);
  const isVague = !/"error":\s*\{/.test(responseBody) || /provider returned error/i.test(message);
  return isVague && responseBody.startsWith('{') ? responseBody : message;
}

function errnoIn(error: unknown): string {
  const { code, cause } = fieldsOf(error);
  return typeof code === 'string' ? code : cause ? errnoIn(cause) : '';
}

/** `Retry-After` is a number of seconds, or a date. */
function retryAfterOf({ 'retry-after': value }: Record<string, string>): number | undefined {
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return wait >= 0 ? wait : undefined;
}
