// How requests reach a model's server.
import { defaultWaitSecondsOf, type ModelEndpoint } from '#protocol/model';
import { fetchOut } from '../storage/outbound';
import type { Keyed, ModelConfig } from './settings';

type Endpoint = Keyed<ModelEndpoint> & Pick<ModelConfig, 'waitSeconds'>;

/** A `fetch` that bears as long a silence as is set for this server. */
function fetchAt(endpoint: Endpoint): typeof fetch {
  const { waitSeconds = defaultWaitSecondsOf(endpoint) } = endpoint;
  // A redirect would take the key and the conversation to an address that nobody chose.
  return (url, init) =>
    fetchOut(url as string, { ...init, redirect: 'manual' }, waitSeconds * 1000);
}

/** A web site answers any path with a page, and LM Studio answers an unknown one with a 200. */
export function fetchStream(endpoint: Endpoint): typeof fetch {
  return async (url, init) => {
    const response = await fetchAt(endpoint)(url, init);
    const type = /text\/html|application\/json/.exec(response.headers.get('content-type') ?? '');
    if (!response.ok || !type || !response.body) return response;
    // A home-made server may send its events under either type, and they may never end.
    const [copy, body] = response.body.tee();
    const reader = copy.getReader();
    const start = new TextDecoder().decode((await reader.read()).value);
    reader.cancel().catch(() => undefined);
    const status = /^(data|event|id|retry)?:/m.test(start) ? 200 : 404;
    return new Response(body, { status, statusText: `it answered with ${type[0]}` });
  };
}

/** A refusal, with the fields that the SDK's errors have. */
export class Refusal extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
    readonly responseBody = '',
  ) {
    super(message);
  }
}

/** For what the SDKs have no call for. With a body it is a POST. */
export async function fetchJson(
  endpoint: Endpoint,
  url: string,
  { signal, body }: { signal: AbortSignal; body?: object },
): Promise<unknown> {
  const response = await fetchAt(endpoint)(url, {
    method: body ? 'POST' : 'GET',
    headers: { ...keyHeadersOf(endpoint), ...(body && { 'content-type': 'application/json' }) },
    body: body && JSON.stringify(body),
    signal,
  });
  if (response.ok) return response.json().catch(() => undefined);
  throw new Refusal(response.status, response.statusText, await response.text());
}

function keyHeadersOf({ provider, apiKey }: Endpoint): Record<string, string> {
  if (provider === 'anthropic') return { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' };
  if (provider === 'google') return { 'x-goog-api-key': apiKey };
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}
