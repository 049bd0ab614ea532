import { messageOf } from '#protocol/errors';
import { isLocal, type ModelEndpoint } from '#protocol/model';
import { AbandonedReply, EndlessReply, RefusedReply } from './reply-stream';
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
  name?: unknown;
  message?: unknown;
  code?: unknown;
  statusCode?: number;
  responseBody?: string;
  responseHeaders?: Record<string, string>;
  error?: unknown;
  cause?: unknown;
}

type Diagnosis = [kind: Failure['kind'], cause: string, advice: string];

const LATER = 'Try again in a while.';
const ANOTHER_MODEL = 'Choose another model.';
const ANOTHER_WAY = 'Put the request another way, or choose another model.';
const DETAIL_CHARS = 400;
// There is no common code for a full context, so it is known by each server's wording.
const OVERFLOW =
  /(prompt|input) is too long|context[ _](length|window|size|limit)|maximum prompt length|input token count|reduce the length|cannot truncate prompt|max_tokens must be at least 1, got -|no user query found/i;
const CONTEXT_SIZE =
  /(?:tokens > |n_ctx:? \(?|\(TPM\): Limit |context (?:length|size|window)(?: is| of(?: only)?)? \(?)(\d{3,})/i;
/** One request is over the account's limit for a minute, so no wait would let it through. */
const OVER_RATE_LIMIT = /request too large/i;
const NO_CREDIT =
  /insufficient[ _](quota|balance|credit)|credit[ _]balance|no credits|exceeded your current quota|(spend|usage|budget|key)[ _]limit[ _](exceeded|reached)/i;
/** Gemini words its rate limits as OpenAI words an empty account. */
const GEMINI_LIMIT = /RESOURCE_EXHAUSTED|ai\.google\.dev|retry in \d/;
/** OpenRouter's 402 while requests that are under way hold the balance. */
const IN_FLIGHT = /openrouter_in_flight_budget|in_flight_budget_exhausted/;
const MODERATED = /moderation|flagged|content[ _](management )?(policy|filter)|request blocked/i;
const RETRY_IN = /retry in (\d+(?:\.\d+)?)s/i;
/** Gemini refuses a key with a 400. */
const BAD_KEY = /API key (not valid|expired)|pass a valid API key/i;
const NO_TOOLS =
  /does not support tools|support tool use|tools param requires|enable-auto-tool-choice/i;
const SILENT = /^(SILENT|UND_ERR_(HEADERS|BODY)_TIMEOUT)$/;
const UNREACHABLE = /^(ECONNREFUSED|ENOTFOUND|ERR_SSL|ERR_TLS)|CERT|SIGNATURE/;
const NO_ROUTE = /^(EAI_AGAIN|E(NET|HOST)UNREACH|ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/;

export function failureOf(error: unknown, endpoint: Keyed<ModelEndpoint>): Failure {
  const { apiKey, baseUrl } = endpoint;
  const { host } = new URL(baseUrl);
  const { statusCode, responseHeaders = {}, responseBody = '' } = fieldsOf(error);
  // An error in the middle of a stream comes with the stream's 200.
  const status = statusCode !== undefined && statusCode >= 300 ? statusCode : undefined;
  const said = wordsOf(error);
  const detail = (apiKey ? said.replaceAll(apiKey, '[key]') : said).slice(0, DETAIL_CHARS);
  const retryAfter = responseHeaders['retry-after'];
  const [kind, cause, advice] =
    byAccount(status, `${said} ${responseBody} ${errnoIn(error)}`, host, !!retryAfter) ??
    byWording(status, said, host) ??
    (status ? byStatus(status, host) : byBreak(error, endpoint, host));
  const retryAfterMs =
    retryAfterOf(retryAfter) ?? (Number(RETRY_IN.exec(said)?.[1]) * 1000 || undefined);
  const contextTokens = Number(CONTEXT_SIZE.exec(said)?.[1]) || undefined;
  return { kind, cause, advice, detail, status, retryAfterMs, contextTokens };
}

export function describeFailure({ cause, advice, detail }: Failure): string {
  return `${cause} ${advice}${detail && ` (${detail})`}`;
}

/** `said` has the whole body, as only a code or `metadata` tells some of these apart. */
function byAccount(
  status: number | undefined,
  said: string,
  host: string,
  mayRetry: boolean,
): Diagnosis | undefined {
  if (IN_FLIGHT.test(said) || (status === 402 && mayRetry)) {
    return ['passing', `${host} holds your credit for requests that are under way.`, LATER];
  }
  if (GEMINI_LIMIT.test(said) && /limit: 0\b/.test(said)) {
    return ['denied', `Your plan at ${host} does not include this model.`, ANOTHER_MODEL];
  }
  if (status === 402 || (NO_CREDIT.test(said) && !GEMINI_LIMIT.test(said))) {
    return [
      'denied',
      `Your account at ${host} is out of credit.`,
      'Add some or raise its limit, then retry.',
    ];
  }
  return undefined;
}

/** What a status alone does not tell, or tells wrongly. */
function byWording(status: number | undefined, said: string, host: string): Diagnosis | undefined {
  if ((status === 400 || status === 403) && MODERATED.test(said)) {
    return ['denied', `The filter at ${host} refused the request.`, ANOTHER_WAY];
  }
  if (status === 401 || status === 403 || BAD_KEY.test(said)) {
    return ['denied', `${host} did not accept the API key.`, 'Check the key, then retry.'];
  }
  if (status === 413 || OVER_RATE_LIMIT.test(said) || (status !== 429 && OVERFLOW.test(said))) {
    return ['overflow', 'The request is too long.', ''];
  }
  if (status !== 429 && (status === 529 || /overloaded/i.test(said))) {
    return ['passing', `${host} is overloaded.`, LATER];
  }
  if (NO_TOOLS.test(said)) {
    return ['denied', `${host} cannot give tools to this model.`, ANOTHER_MODEL];
  }
  if (/use \/v1\/responses|only supported in v1\/responses/i.test(said)) {
    return ['denied', 'This model needs the Responses API.', 'Choose that API in its settings.'];
  }
  return undefined;
}

function byStatus(status: number, host: string): Diagnosis {
  const address = 'Check the model name and the base URL, which usually ends in /v1.';
  if (status === 429) return ['passing', `${host} is limiting your requests.`, LATER];
  if (status < 400) return ['denied', `${host} points to another address.`, address];
  if (status === 404) return ['rejected', `${host} knows no such model or address.`, address];
  if (status >= 500 || status === 408) return ['passing', `${host} failed (${status}).`, LATER];
  return ['rejected', `${host} turned the request down.`, 'Retry, or choose another model.'];
}

/** There was no refusal, but no whole reply either. */
function byBreak(error: unknown, endpoint: ModelEndpoint, host: string): Diagnosis {
  const errno = errnoIn(error);
  if (error instanceof RefusedReply) {
    const cause = `${host} refused or filtered the reply, so nothing in it was carried out.`;
    return ['denied', cause, ANOTHER_WAY];
  }
  if (error instanceof EndlessReply) {
    return ['denied', `The reply from ${host} would not end, and was stopped.`, ANOTHER_WAY];
  }
  if (fieldsOf(error).name === 'AI_UnsupportedFunctionalityError') {
    return ['rejected', `The request cannot be put to ${host}.`, ANOTHER_MODEL];
  }
  if (error instanceof AbandonedReply) {
    return ['passing', `${host} gave up on its reply.`, 'Retry, or put the request another way.'];
  }
  if (UNREACHABLE.test(errno)) {
    return ['denied', `${host} cannot be reached.`, 'Check the base URL, and that it is running.'];
  }
  if (NO_ROUTE.test(errno)) {
    return ['passing', `${host} cannot be reached.`, "Check the server's network, then retry."];
  }
  if (SILENT.test(errno)) {
    // A local server is slow rather than gone, and would be as slow again.
    const kind = isLocal(endpoint) ? 'denied' : 'passing';
    return [kind, `${host} was silent for too long.`, "Raise the wait in the model's settings."];
  }
  return ['passing', `The reply from ${host} broke off.`, LATER];
}

function fieldsOf(error: unknown): ErrorFields {
  return typeof error === 'object' && error !== null ? error : {};
}

/** The SDK passes on a server's message only where it came in the expected shape. */
function wordsOf(error: unknown): string {
  const { message, responseBody = '', error: inner } = fieldsOf(error);
  // OpenRouter's own message says no more, and has the provider's beside it.
  if (/provider returned error/i.test(responseBody)) return responseBody;
  if (/^\s*[{[]/.test(responseBody)) return messageIn(responseBody) ?? responseBody;
  if (typeof message === 'string') return message;
  return inner ? wordsOf(inner) : messageOf(error);
}

/** Gemini wraps its error in an array, and local servers give a bare string. */
function messageIn(json: string): string | undefined {
  try {
    const [body] = [JSON.parse(json) as unknown].flat();
    const { error, message } = fieldsOf(body);
    return [fieldsOf(error).message, message, error].find((each) => typeof each === 'string');
  } catch {
    return undefined;
  }
}

function errnoIn(error: unknown): string {
  const { code, cause } = fieldsOf(error);
  return typeof code === 'string' ? code : cause ? errnoIn(cause) : '';
}

/** `Retry-After` is a number of seconds, or a date. */
export function retryAfterOf(value?: string | null): number | undefined {
  if (!value) return undefined;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return wait >= 0 ? wait : undefined;
}
