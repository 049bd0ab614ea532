// Runs in the supervisor only: sandbox-runtime is one global, and follows the working folder.
import { readdirSync } from 'node:fs';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { PATTERN_SIGNS } from './host';
import { addressRules, missingRule, PRIVATE_RANGES } from './host-rules';
import type { Policy } from './job';
import { mountsFor } from './mounts';

/** sandbox-runtime opens these to writing by itself, and other programs may run what is there. */
const SHARED_TEMP_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];
/** On Linux its mounts, which show everything and then hide some, give way to ours. */
const AROUND_MOUNTS = /^(bwrap .*?) --ro-bind \/ \/ .*?(--dev \/dev .*)$/s;
const NOTHING: Policy = { hidden: [], readable: [], writable: [], hosts: [] };

let current: { hosts: string[]; onRefused: (host: string) => void } | undefined;
let prepared: Promise<void> | undefined;
/** Wrapping starts two programs, which is much of a command's start. */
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
  const isLinux = process.platform === 'linux';
  const odd = !isLinux && policy.writable.find((path) => PATTERN_SIGNS.test(path));
  if (odd) throw new Error(`the sandbox cannot open ${odd}. Rename it without * ? [ ]`);
  SandboxManager.updateConfig(configOf(isLinux ? { ...NOTHING, hosts: policy.hosts } : policy));
  current = { hosts: policy.hosts, onRefused };
  if (!isLinux) return SandboxManager.wrapWithSandbox(commandLine);

  const sockets = readdirSync('.').filter((name) => name.endsWith('.sock'));
  const inputs = JSON.stringify([commandLine, sockets]);
  if (last?.inputs !== inputs)
    last = { inputs, wrapped: await SandboxManager.wrapWithSandbox(commandLine) };
  const [, before, after] = AROUND_MOUNTS.exec(last.wrapped) ?? [];
  if (!after) throw new Error('sandbox-runtime gave a command line of an unknown form');
  return `exec ${before} ${mountsFor(policy)} --dir /dev --dir /proc --remount-ro / ${after}`;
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
