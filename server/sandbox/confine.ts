// Runs in the supervisor only: sandbox-runtime is one global, and follows the working folder.
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { addressRules, missingRule, PRIVATE_RANGES } from './host-rules';
import type { Policy } from './job';

/** sandbox-runtime opens these to writing by itself, and other programs may run what is there. */
const SHARED_TEMP_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
const NOTHING: Policy = { hidden: [], readable: [], writable: [], hosts: [] };

let current: { hosts: string[]; onRefused: (host: string) => void } | undefined;
let prepared: Promise<void> | undefined;

/** Starts the network filter, which then serves one command after another. */
export function prepare(): Promise<void> {
  return (prepared ??= SandboxManager.initialize(configOf(NOTHING), async ({ host, port }) => {
    const command = current;
    if (!command || port === undefined) return false;
    const missing = await missingRule(command.hosts, host, port);
    if (missing) command.onRefused(missing);
    return !missing;
  }));
}

/** Wraps a command line. A host outside the policy is refused at once and reported. */
export async function confine(
  commandLine: string,
  policy: Policy,
  onRefused: (host: string) => void,
): Promise<string> {
  await prepare();
  SandboxManager.updateConfig(configOf(policy));
  current = { hosts: policy.hosts, onRefused };
  return withReadOnlyRoots(await SandboxManager.wrapWithSandbox(commandLine), policy);
}

/** On Linux a hidden folder is an empty one in memory, where a file saved to /mnt would vanish. */
function withReadOnlyRoots(wrapped: string, { writable }: Policy): string {
  const end = wrapped.indexOf(' --dev /dev ');
  if (process.platform !== 'linux' || end < 0) return wrapped;
  const mounts = wrapped.slice(0, end);
  const remounts = (`${mounts} `.match(/(?<= --tmpfs )\/[\w.-]+(?= )/g) ?? [])
    .filter((root) => root !== '/tmp' && !writable.includes(root))
    .map((root) => ` --remount-ro ${root}`);
  return mounts + remounts.join('') + wrapped.slice(end);
}

/** Between commands the filter lets nothing through. */
export function release(): void {
  current = undefined;
  SandboxManager.updateConfig(configOf(NOTHING));
  SandboxManager.cleanupAfterCommand();
}

function configOf({ hosts, hidden, readable, writable }: Policy): SandboxRuntimeConfig {
  return {
    // The filter looks a name up again as it connects, and holds that answer to these two lists.
    network: {
      allowedDomains: addressRules(hosts),
      deniedResolvedAddresses: PRIVATE_RANGES,
      deniedDomains: [],
    },
    filesystem: {
      denyRead: hidden,
      allowRead: readable,
      allowWrite: writable,
      denyWrite: SHARED_TEMP_FOLDERS,
    },
  };
}
