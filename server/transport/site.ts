import { isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { quote } from '../sandbox/shell';

/** How the server is reached, and what it says about itself. */
export interface Site {
  version: string;
  /** The folder of the built app. */
  appFolder: string;
  /** What prints a new sign-in link, less its `--dir`. */
  linkCommand: string;
  host: string;
  publicUrl: URL | undefined;
}

export function isLoopback(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1|\[::1\])$/.test(hostname);
}

/** Anyone who reaches the server reads this, so only a server that is local names its folder. */
export function linkCommandFor(site: Site, dir: string): string {
  const isLocal = isLoopback(site.host) && !site.publicUrl;
  return `${site.linkCommand} --dir ${isLocal ? quote(dir) : 'FOLDER'}`;
}

function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}

/** The address at which a browser on this machine finds a server bound to `host`. */
export function localUrl(host: string, port: number, isSecure: boolean): string {
  const name = isWildcard(host) ? '127.0.0.1' : host;
  return `${isSecure ? 'https' : 'http'}://${isIPv6(name) ? `[${name}]` : name}:${port}`;
}

/** The best address to hand to another device, given one that is known to work for this one. */
export function shareableUrl(site: Pick<Site, 'host' | 'publicUrl'>, known: string): string {
  if (site.publicUrl) return site.publicUrl.origin;
  const url = new URL(known);
  if (isLoopback(url.hostname) && isWildcard(site.host))
    url.hostname = lanAddress() ?? url.hostname;
  return url.origin;
}

function lanAddress(): string | undefined {
  return Object.values(networkInterfaces())
    .flat()
    .find((entry) => entry?.family === 'IPv4' && !entry.internal)?.address;
}
