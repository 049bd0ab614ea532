// Runs in the supervisor only: sandbox-runtime is one global, and follows the working folder.
import { isIP, isIPv6 } from 'node:net';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import type { Policy } from './job';

/** sandbox-runtime opens these to writing by itself, and other programs may run what is there. */
const SHARED_TEMP_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

export interface Confinement {
  commandLine: string;
  release: () => Promise<void>;
}

/** Wraps a command line. A host outside the policy is refused at once and reported. */
export async function confine(
  commandLine: string,
  policy: Policy,
  onRefused: (host: string) => void,
): Promise<Confinement> {
  await SandboxManager.initialize(
    {
      network: { allowedDomains: policy.hosts, deniedDomains: [] },
      filesystem: {
        denyRead: policy.hidden,
        allowRead: policy.readable,
        allowWrite: policy.writable,
        denyWrite: SHARED_TEMP_FOLDERS,
      },
    },
    ({ host, port }) => {
      onRefused(hostRule(host, port));
      return Promise.resolve(false);
    },
  );
  return {
    commandLine: await SandboxManager.wrapWithSandbox(commandLine),
    release: () => SandboxManager.reset(),
  };
}

/** A web site is allowed by its name, anything else one port at a time. */
function hostRule(host: string, port: number | undefined): string {
  const name = isIPv6(host) ? `[${host}]` : host.toLowerCase().replace(/\.$/, '');
  const isWebSite = !isIP(host) && name !== 'localhost' && (port === 80 || port === 443);
  return isWebSite || port === undefined ? name : `${name}:${port}`;
}
