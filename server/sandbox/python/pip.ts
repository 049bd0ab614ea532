// pip runs outside the sandbox, so that the owner's mirror, proxy and certificates apply, and no
// host is asked about. That is safe because the agent has no part in it: the lists are ours, wheels
// run no code as they install, and commands cannot write where they go.
import { join } from 'node:path';
import type { Host } from '../host';
import { PIP_WHEEL } from './environment';
import type { Python } from './interpreter';

const OPTIONS = `--only-binary :all: --no-deps --no-user --no-cache-dir --no-input --retries 2
  --progress-bar off --disable-pip-version-check --root-user-action ignore`.split(/\s+/);

/** What installs the pinned packages of `list` in `staging`/packages. */
export function pipInstall(
  host: Host,
  python: Python,
  { list, staging }: { list: string; staging: string },
): { command: string[]; environment: Host['environment'] } {
  const pip = [python.executable, '-I', '-u', join(PIP_WHEEL, 'pip'), 'install', ...OPTIONS];
  return {
    command: [...pip, '--target', join(staging, 'packages'), '--requirement', list],
    environment: {
      ...host.environment,
      ...host.proxyEnvironment,
      ...host.pipEnvironment,
      PIP_REQUIRE_VIRTUALENV: '0',
      TMPDIR: staging,
    },
  };
}

/** pip ends on "no matching distribution" whatever went wrong, and names the cause before that. */
export function complaintIn(output: string): string {
  const cause = [...output.matchAll(/connection broken by '(.*)': \S+$/gm)].at(-1)?.[1];
  if (cause) {
    const advice = "Check the server's network, and pip's index, proxy and certificate settings";
    return `pip could not reach its package index: ${cause.replace(/<.*?>/g, '…')}. ${advice}`;
  }
  const last = output.match(/^\w*(ERROR|Error): .*/gm)?.at(-1) ?? output.trim().split('\n').at(-1);
  return `pip failed: ${(last || 'it was stopped').replace('ERROR: ', '').slice(0, 500)}`;
}
