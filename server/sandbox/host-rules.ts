// What the owner's list of allowed hosts lets the agent reach. A name or a public address is
// reached by its own rule. A loopback or private address is reached only where that very address
// and port are on the list, whatever name leads to it.
import { lookup } from 'node:dns/promises';
import { BlockList, isIP, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';

export interface HostRule {
  /** A name, `*.name`, or an address without brackets. */
  host: string;
  port?: number;
}

const RULE = /^(\*\.(?=.+\.))?((?:[\w-]+\.)*[\w-]+|\[[\da-f:.]+\])(?::([1-9]\d{0,4}))?$/;
const WEB_PORTS = [80, 443];
const LOCALHOST = ['127.0.0.1', '::1'];

export const PRIVATE_RANGES = [
  ...['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '::/127', 'fe80::/10'],
  ...['10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'],
];
const privateRanges = new BlockList();
for (const [address = '', bits] of PRIVATE_RANGES.map((range) => range.split('/'))) {
  privateRanges.addSubnet(address, Number(bits), familyOf(address));
}

/** Nothing if the text is not such as `example.org`, `*.github.com` or `192.168.1.5:8080`. */
export function parseHostRule(text: string): HostRule | undefined {
  const [, wildcard = '', name, port] = RULE.exec(text) ?? [];
  const host = name && canonicalHost(name);
  if (!host || Number(port) > 65_535 || (wildcard && isIP(host))) return undefined;
  return { host: wildcard + host, port: port ? Number(port) : undefined };
}

/**
 * The rule that the owner would have to add for this connection, or nothing if it is allowed.
 * A name can resolve differently the next time, so whoever connects checks the address it uses.
 */
export async function missingRule(
  allowed: string[],
  typedHost: string,
  port: number,
  resolve: (name: string) => Promise<string[]> = addressesOf,
): Promise<string | undefined> {
  const host = canonicalHost(typedHost);
  if (!host) return typedHost;
  const rules = allowed.flatMap((text) => parseHostRule(text) ?? []);
  const areClosed = (addresses: string[]): boolean =>
    addresses.every((address) => isClosed(allowed, address, port));

  if (isLocal(host)) {
    return areClosed(host === 'localhost' ? LOCALHOST : [host]) ? withPort(host, port) : undefined;
  }
  if (!rules.some((rule) => covers(rule, host, port))) {
    // A web site is allowed by its name, anything else one port at a time.
    return !isIP(host) && WEB_PORTS.includes(port) ? host : withPort(host, port);
  }
  // Only now, as the lookup of a name carries that name to whoever owns it.
  const addresses = (await resolve(host)).map((address) => canonicalHost(address) ?? address);
  const [first] = addresses;
  return first && areClosed(addresses) ? withPort(first, port) : undefined;
}

/** True of a private address that the list does not open at that port. */
export function isClosed(allowed: string[], typedAddress: string, port: number): boolean {
  const address = canonicalHost(typedAddress) ?? typedAddress;
  return isPrivate(address) && !addressRules(allowed).includes(withPort(address, port));
}

/** On this machine or its own network, by its spelling alone. */
export function isLocal(typedHost: string): boolean {
  const host = canonicalHost(typedHost) ?? typedHost;
  return host === 'localhost' || isPrivate(host);
}

/** The private addresses that the list opens, each with its port. No port means 80 and 443. */
export function openedAddresses(allowed: string[]): Required<HostRule>[] {
  return allowed
    .flatMap((text) => parseHostRule(text) ?? [])
    .flatMap(({ host, port }) => {
      const addresses = host === 'localhost' ? LOCALHOST : [host].filter(isPrivate);
      const ports = port ? [port] : WEB_PORTS;
      return addresses.flatMap((host) => ports.map((port) => ({ host, port })));
    });
}

/** The same as rules. */
export function addressRules(allowed: string[]): string[] {
  return [...new Set(openedAddresses(allowed).map(({ host, port }) => withPort(host, port)))];
}

function covers(rule: HostRule, host: string, port: number): boolean {
  const isNamed = rule.host.startsWith('*')
    ? host.endsWith(rule.host.slice(1))
    : rule.host === host;
  return isNamed && (rule.port ?? port) === port;
}

/** The server's own public address counts too, as it leads to the same listeners as loopback. */
function isPrivate(host: string): boolean {
  if (!isIP(host)) return false;
  if (privateRanges.check(host, familyOf(host))) return true;
  return Object.values(networkInterfaces()).some((own) => own?.some((it) => it.address === host));
}

/** One spelling for `0x7f.1`, `127.0.0.1` and `[::ffff:127.0.0.1]`, and for `Example.org.`. */
function canonicalHost(text: string): string | undefined {
  const host = URL.parse(`http://${isIPv6(text) ? `[${text}]` : text}`)?.hostname;
  const [, high, low] = /^\[::ffff:(\w+):(\w+)\]$/.exec(host ?? '') ?? [];
  if (high && low) return canonicalHost(`0x${high}${low.padStart(4, '0')}`);
  return host?.replace(/^\[|\]$|\.$/g, '');
}

function withPort(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIPv6(address) ? 'ipv6' : 'ipv4';
}

/** None where only the server's proxy can resolve the name. */
async function addressesOf(name: string): Promise<string[]> {
  const found = await lookup(name, { all: true }).catch(() => []);
  return found.map(({ address }) => address);
}
