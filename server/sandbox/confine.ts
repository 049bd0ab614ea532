// Runs in the supervisor only: sandbox-runtime is one global, and follows the working folder.
import { readdirSync, realpathSync } from 'node:fs';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { isWithin } from '#protocol/paths';
import { orElse } from '../storage/processes';
import { addressRules, missingRule, PRIVATE_RANGES } from './host-rules';
import type { Policy } from './job';
import { quote } from './shell';

/** sandbox-runtime opens these to writing by itself, and other programs may run what is there. */
const SHARED_TEMP_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
/** sandbox-runtime would take such a folder for a pattern, or we for one of its arguments. */
const ODD_NAME = /[*?[\]]| --/;
const NOTHING: Policy = { hidden: [], readable: [], writable: [], hosts: [] };

let current: { hosts: string[]; onRefused: (host: string) => void } | undefined;
let prepared: Promise<void> | undefined;
/** Wrapping starts two programs and looks at each path many times, which is much of a command's start. */
let last: { inputs: string; wrapped: string } | undefined;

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
  const odd = policy.writable.filter((path) => ODD_NAME.test(path));
  const holdsSecret = (path: string): boolean => policy.hidden.some((one) => isWithin(one, path));
  const refused = odd.find((path) => process.platform !== 'linux' || holdsSecret(path));
  if (refused) throw new Error(`the sandbox cannot open ${refused}. Rename it without * ? [ ] --`);
  const writable = policy.writable.filter((path) => !odd.includes(path));
  SandboxManager.updateConfig(configOf({ ...policy, writable }));
  current = { hosts: policy.hosts, onRefused };
  const inputs = inputsOf(commandLine, policy);
  if (last?.inputs === inputs) return last.wrapped;
  const wrapped = withOwnMounts(await SandboxManager.wrapWithSandbox(commandLine), policy, odd);
  // A very long line, and one that opens our own folder, rest on files that go with the command.
  const opensOurs = [...writable, ...SHARED_TEMP_FOLDERS].some((path) =>
    isWithin(process.cwd(), path),
  );
  last = wrapped.startsWith('bwrap ') && !opensOurs ? { inputs, wrapped } : undefined;
  return wrapped;
}

/** All that a wrapped line follows from: also where each path leads now, and the filter's sockets. */
function inputsOf(commandLine: string, policy: Policy): string {
  const paths = [policy.hidden, policy.readable, policy.writable, SHARED_TEMP_FOLDERS].flat();
  const places = paths.map((path) => orElse(() => realpathSync.native(path), ''));
  const sockets = readdirSync('.').filter((name) => name.endsWith('.sock'));
  return JSON.stringify([commandLine, policy, places, sockets]);
}

/** On Linux a hidden folder is an empty one in memory, where a file saved to /mnt would vanish. */
function withOwnMounts(wrapped: string, { writable }: Policy, unbound: string[]): string {
  const end = wrapped.indexOf(' --dev /dev ');
  if (process.platform !== 'linux' || end < 0) return wrapped;
  const mounts = wrapped.slice(0, end);
  const remounts = (`${mounts} `.match(/(?<= --tmpfs )\/[\w.-]+(?= )/g) ?? [])
    .filter((root) => root !== '/tmp' && !writable.includes(root))
    .map((root) => ` --remount-ro ${root}`);
  const binds = unbound.map((path) => ` --bind ${quote(path)} ${quote(path)}`);
  return mounts + binds.join('') + remounts.join('') + wrapped.slice(end);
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
