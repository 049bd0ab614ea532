// One GET on the agent's behalf, held to the owner's host list at every redirect.
import { isUtf8 } from 'node:buffer';
import { lookup as systemLookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { fetch, type Dispatcher, type Response } from 'undici';
import { HoldallError, messageOf } from '#protocol/errors';
import { formatBytes } from '#protocol/format';
import { isClosed, isLocal, missingRule, parseHostRule } from '../../sandbox/host-rules';
import { newDispatcher } from '../../storage/outbound';

export interface Visit {
  allowedHosts: () => string[];
  /** Throws if the user says no. */
  permit: (rule: string, url: URL) => Promise<void>;
  proxyEnvironment: Record<string, string>;
  signal: AbortSignal;
  /** For each request with its body. The wait for the user does not count. */
  seconds: number;
  resolve?: (name: string) => Promise<string[]>;
}

export interface Download {
  /** After redirects. */
  url: URL;
  headers: Response['headers'];
  /** Unpacked. It throws as soon as the body is known to be larger. */
  body: (mostBytes: number) => AsyncGenerator<Uint8Array>;
}

const MOST_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  'User-Agent': 'Mozilla/5.0 (compatible; Holdall)',
  Accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
};

/** As people type it, so `example.org/page` is an address too. */
export function parseAddress(typed: string, base?: URL): URL {
  const text = typed.trim();
  const hasScheme = base !== undefined || /^[a-z][a-z\d+.-]*:(?!\d)/i.test(text);
  const url = URL.parse(hasScheme ? text : `https://${text}`, base?.href);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new HoldallError('bad-request', `"${text}" is not an http or https address`);
  }
  if (url.username || url.password) {
    throw new HoldallError('bad-request', `An address of ${url.host} cannot carry a password`);
  }
  url.hash = '';
  return url;
}

/** Headers arrive with a character for each byte, and servers write names in them as UTF-8. */
export function headerText(headers: Download['headers'], name: string): string {
  const text = headers.get(name) ?? '';
  const bytes = Buffer.from(text, 'latin1');
  return bytes.toString('latin1') === text && isUtf8(bytes) ? bytes.toString() : text;
}

export async function download<T>(
  start: URL,
  visit: Visit,
  use: (download: Download) => Promise<T>,
): Promise<T> {
  const granted: string[] = [];
  let url = start;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const dispatcher = await dispatcherFor(url, await permitted(url, visit, granted), visit);
    const timeout = AbortSignal.timeout(visit.seconds * 1000);
    const signal = AbortSignal.any([visit.signal, timeout]);
    const { host } = url;
    const failed = (error: unknown): never => {
      if (error instanceof HoldallError || visit.signal.aborted) throw error;
      if (!timeout.aborted) throw unreachable(host, error);
      throw new HoldallError('timed-out', `${host} took more than ${visit.seconds} seconds`);
    };
    try {
      const init = { dispatcher, signal, headers: HEADERS, redirect: 'manual' } as const;
      const response = await fetch(url, init).catch(failed);
      const { status, statusText, headers } = response;
      const location = REDIRECTS.includes(status) && headerText(headers, 'location');
      if (location) url = parseAddress(location, url);
      else if (response.ok) {
        return await use({ url, headers, body: (most) => bodyOf(response, most, failed) });
      } else throw new HoldallError('unreachable', `${url} answered ${status} ${statusText}`);
    } finally {
      await dispatcher.destroy();
    }
  }
  throw new HoldallError('unreachable', `${start} redirects more than ${MOST_REDIRECTS} times`);
}

/** Asks until the list covers `url`, and gives that list. A "once" lasts for this download. */
async function permitted(url: URL, visit: Visit, granted: string[]): Promise<string[]> {
  for (;;) {
    const allowed = [...visit.allowedHosts(), ...granted];
    const rule = await missingRule(allowed, url.hostname, portOf(url), visit.resolve);
    if (!rule) return allowed;
    if (!parseHostRule(rule)) throw new HoldallError('bad-request', `"${rule}" is not a host`);
    await visit.permit(rule, url);
    granted.push(rule);
  }
}

function dispatcherFor(url: URL, allowed: string[], visit: Visit): Promise<Dispatcher> {
  // A name may resolve differently than it did a moment ago, so the addresses in use are checked.
  const lookup: LookupFunction = (name, { all }, done) => {
    (visit.resolve ?? addressesOf)(name).then(
      (addresses) => {
        const open = addresses
          .filter((address) => !isClosed(allowed, address, portOf(url)))
          .map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
        const [first] = open;
        if (!first) done(new Error('it leads to a private address that is not allowed'), []);
        else if (all) done(null, open);
        else done(null, first.address, first.family);
      },
      (error: Error) => done(error, []),
    );
  };
  return newDispatcher(isLocal(url.hostname) ? {} : visit.proxyEnvironment, {
    connect: { lookup },
  });
}

async function* bodyOf(
  { url, headers, body }: Response,
  mostBytes: number,
  failed: (error: unknown) => never,
): AsyncGenerator<Uint8Array> {
  const tooLarge = new HoldallError('too-large', `${url} is over ${formatBytes(mostBytes)}`);
  if (Number(headers.get('content-length')) > mostBytes) throw tooLarge;
  let size = 0;
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > mostBytes) throw tooLarge;
      yield chunk;
    }
  } catch (error) {
    failed(error);
  }
}

function unreachable(host: string, error: unknown): HoldallError {
  const cause = (error as Error).cause ?? error;
  const [first = cause] = cause instanceof AggregateError ? (cause.errors as unknown[]) : [];
  return new HoldallError('unreachable', `The request to ${host} failed: ${messageOf(first)}`);
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

async function addressesOf(name: string): Promise<string[]> {
  return (await systemLookup(name, { all: true })).map(({ address }) => address);
}
