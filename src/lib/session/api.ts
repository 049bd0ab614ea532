import { KEY_HEADER } from '#protocol/access';
import { fromProblem, HoldallError, type Problem } from '#protocol/errors';
import { deviceKey } from '$lib/store/device-key';

export interface ApiOptions {
  /** Defaults to POST with a body, and GET without. */
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Sent as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Calls our server and gives its JSON answer. Every failure but an abort is a `HoldallError`. */
export async function api<Answer = void>(url: string, options?: ApiOptions): Promise<Answer> {
  const text = await (await request(url, options)).text();
  return (text ? JSON.parse(text) : undefined) as Answer;
}

/** As `api`, for an answer that is not JSON. */
export async function request(url: string, options: ApiOptions = {}): Promise<Response> {
  const { body, headers, signal, method = body === undefined ? 'GET' : 'POST' } = options;
  const response = await fetch(url, {
    method,
    signal,
    headers: {
      [KEY_HEADER]: (await deviceKey()) ?? '',
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: JSON.stringify(body),
  }).catch((cause: unknown) => {
    signal?.throwIfAborted();
    const message = navigator.onLine ? 'The server cannot be reached' : 'This device is offline';
    throw new HoldallError('unreachable', message, { cause });
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

async function refusalIn(response: Response): Promise<HoldallError> {
  const body: unknown = await response.json().catch(() => undefined);
  if (isProblem(body)) return fromProblem(body);
  // Our own errors are JSON, so this one comes from a proxy on the way.
  const code = response.status >= 502 ? 'unreachable' : 'internal';
  return new HoldallError(code, `The server answered with status ${response.status}`);
}

function isProblem(value: unknown): value is Problem {
  return typeof value === 'object' && value !== null && 'code' in value && 'message' in value;
}
