// The way out for requests to models, speech, push services and MCP servers.
import type { Agent, Dispatcher } from 'undici';
import { isLocal } from '#protocol/model';

type Environment = Record<string, string | undefined>;

let proxyEnvironment: Environment = {};
const dispatchers = new Map<string, Promise<Dispatcher>>();

/** `HTTPS_PROXY` and its companions hold for the whole process, as in other programs. */
export function setProxy(environment: Environment): void {
  proxyEnvironment = environment;
  dispatchers.clear();
}

/** Goes through the proxy that `environment` names, if any. */
export async function newDispatcher(
  environment: Environment,
  options: Agent.Options,
): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('./undici');
  const read = (name: string): string => environment[name] ?? environment[name.toUpperCase()] ?? '';
  const [httpProxy, httpsProxy] = ['http_proxy', 'https_proxy'].map((name) =>
    read(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://'),
  );
  if (!httpProxy && !httpsProxy) return new Agent(options);
  return new EnvHttpProxyAgent({ ...options, httpProxy, httpsProxy, noProxy: read('no_proxy') });
}

/** Bears a silence of `waitMs`, or any with 0. A server on the local network is reached directly. */
export function dispatcherFor(url: string, waitMs = 0): Promise<Dispatcher> {
  const isDirect = isLocal({ baseUrl: url });
  const key = `${isDirect} ${waitMs}`;
  const options = { headersTimeout: waitMs, bodyTimeout: waitMs };
  if (!dispatchers.has(key)) {
    dispatchers.set(key, newDispatcher(isDirect ? {} : proxyEnvironment, options));
  }
  return dispatchers.get(key)!;
}

/** Node's own `fetch` knows no proxy, and gives up after five silent minutes. */
export async function fetchOut(
  url: string | URL,
  init?: RequestInit,
  waitMs = 0,
): Promise<Response> {
  const dispatcher = await dispatcherFor(String(url), waitMs);
  const undici = await import('./undici');
  return (undici.fetch as typeof fetch)(url, { ...init, dispatcher } as RequestInit);
}
