import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '#protocol/errors';
import { newId } from '#protocol/schema';
import type { Check, ToolStatus } from '#protocol/tools';
import type { Layout } from '../storage/layout';
import { isInstalled, PATTERN_SIGNS, surveyHost, type Host, type HostOptions } from './host';
import { jobFor } from './launch';
import { describeLimits } from './limits';
import { findPython, type Python } from './python/interpreter';
import { quote } from './shell';
import { Supervisors } from './supervisors';

const PACKAGE_MANAGERS = {
  'apt-get': 'sudo apt-get install -y',
  dnf: 'sudo dnf install -y',
  pacman: 'sudo pacman -S --needed',
  zypper: 'sudo zypper install -y',
  apk: 'sudo apk add',
  brew: 'brew install',
};
const LINUX_PROGRAMS = ['bash', 'bwrap', 'socat', 'rg'];

const KERNEL_FILE = '/etc/sysctl.d/99-holdall.conf';
/** Kernel settings that keep an installed bubblewrap from starting: [name, blocking, working]. */
const KERNEL_SETTINGS = [
  ['kernel.apparmor_restrict_unprivileged_userns', '1', '0'],
  ['kernel.unprivileged_userns_clone', '0', '1'],
  ['user.max_user_namespaces', '0', '15000'],
] as const;

/** What commands have to work with on this machine. */
export interface Runtime {
  status: ToolStatus;
  python?: Python;
}

/** Tries the sandbox for real, since bubblewrap can be installed and still be refused. */
export async function probeSandbox(
  host: Host,
  supervisors: Supervisors,
  signal?: AbortSignal,
): Promise<Check> {
  const obstacle = findObstacle(host);
  if (obstacle) return obstacle;
  const failure = await tryCommand(host, supervisors, signal).catch(messageOf);
  if (failure === undefined) {
    return { works: true, detail: process.platform === 'linux' ? 'bubblewrap' : 'sandbox-exec' };
  }
  const detail = `The sandbox does not start: ${failure}`;
  if (['/.dockerenv', '/run/.containerenv'].some((marker) => existsSync(marker))) {
    const options = ['seccomp', 'apparmor', 'systempaths'].map(
      (guard) => `--security-opt ${guard}=unconfined`,
    );
    return { works: false, detail, fix: `docker run ${options.join(' ')} …` };
  }
  return { works: false, detail, fix: await kernelFix() };
}

export function installCommand(host: Host, packages: string): string | undefined {
  const manager = Object.entries(PACKAGE_MANAGERS).find(([name]) => isInstalled(host, name));
  return manager && `${manager[1]} ${packages}`;
}

function findObstacle(host: Host): Check | undefined {
  if (process.platform !== 'linux' && process.platform !== 'darwin') {
    return { works: false, detail: 'The sandbox needs Linux or macOS', fix: 'wsl --install' };
  }
  const pattern = [...host.hidden, host.workspace].find((path) => PATTERN_SIGNS.test(path));
  if (pattern) {
    return { works: false, detail: `The sandbox cannot guard a path with * ? [ or ]: ${pattern}` };
  }
  if (host.workspace.startsWith('/dev/')) {
    return { works: false, detail: `The sandbox cannot show ${host.workspace}, as it is in /dev` };
  }
  const needed = process.platform === 'linux' ? LINUX_PROGRAMS : [];
  const missing = needed.filter((program) => !isInstalled(host, program));
  if (missing.length === 0) return undefined;
  return {
    works: false,
    detail: `The sandbox needs programs that are not installed: ${missing.join(', ')}`,
    fix: installCommand(host, 'bash bubblewrap socat ripgrep'),
  };
}

/** Says what went wrong, if a command cannot write to its folders or can see a hidden file. */
async function tryCommand(
  host: Host,
  supervisors: Supervisors,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const canary = join(dirname(host.scratch), `probe-${newId()}`);
  let output = '';
  await writeFile(canary, '');
  try {
    const job = jobFor(host, {
      command: `if cat ${quote(canary)} 2>/dev/null; then echo 'it hides nothing'; exit 1; fi
        test -w . -a -w "$HOME" || { echo 'the workspace is read-only in it'; exit 1; }`,
      workingDirectory: '',
      sandbox: { hosts: [] },
    });
    const deadline = AbortSignal.timeout(60_000);
    const report = await supervisors.run(job, {
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      onOutput: (bytes) => void (output += bytes.toString()),
    });
    if (report.ending === 'not-started') return report.reason;
    if (report.ending === 'exited' && report.exitCode === 0) return undefined;
    return output.trim() || 'a trial command did not finish';
  } finally {
    await rm(canary, { force: true });
  }
}

async function kernelFix(): Promise<string | undefined> {
  for (const [name, blocking, working] of KERNEL_SETTINGS) {
    const value = await readFile(`/proc/sys/${name.replace('.', '/')}`, 'utf8').catch(() => '');
    if (value.trim() !== blocking) continue;
    // In a file, so that it outlasts a reboot.
    return `echo ${name}=${working} | sudo tee -a ${KERNEL_FILE} && sudo sysctl -p ${KERNEL_FILE}`;
  }
}

/** Never rejects: what does not work is part of the answer. */
export async function probeRuntime(
  host: Host,
  options: HostOptions,
  supervisors: Supervisors,
  signal?: AbortSignal,
): Promise<Runtime> {
  const [sandbox, { check, python }] = await Promise.all([
    probeSandbox(host, supervisors, signal),
    probePython(host, options),
  ]);
  return { status: { sandbox, python: check, limits: describeLimits(host.limits) }, python };
}

/** The same probes without a server, for `holdall doctor`. */
export async function checkTools(layout: Layout, options: HostOptions): Promise<ToolStatus> {
  const host = await surveyHost(layout, options);
  const supervisors = new Supervisors(host);
  return (await probeRuntime(host, options, supervisors).finally(() => supervisors.close())).status;
}

async function probePython(
  host: Host,
  options: HostOptions,
): Promise<{ check: Check; python?: Python }> {
  try {
    const python = await findPython(host, options);
    return { python, check: { works: true, detail: `${python.version} at ${python.executable}` } };
  } catch (error) {
    const fix = options.python ? 'unset HOLDALL_PYTHON' : installCommand(host, 'python3');
    return { check: { works: false, detail: messageOf(error), fix } };
  }
}
