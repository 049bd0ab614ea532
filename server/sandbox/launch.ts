import { delimiter, dirname, join } from 'node:path';
import { isWithin } from '#protocol/paths';
import { sandboxRuntimeBinaries } from '../storage/programs';
import { canonical, programFolders, type Host } from './host';
import type { Job, Policy } from './job';
import { networkScript } from './network-script';
import { activation } from './python/environment';
import type { Python } from './python/interpreter';
import { quote } from './shell';

export interface Launch {
  /** Shell text. It finds `files` in the folder `$HOLDALL_JOB`. */
  command: string;
  files?: Record<string, string>;
  /** Relative to the workspace. */
  workingDirectory: string;
  /** The hosts it may reach from the sandbox, or `false` to run it without one. */
  sandbox: { hosts: string[] } | false;
  python?: Python;
  variables?: Record<string, string>;
}

const NICENESS = 5;
/** For processes and threads together. It slows a fork bomb until the supervisor looks again. */
const TASKS_PER_PROCESS = 8;
const FEWEST_TASKS = 4096;

/** The job that runs a command as it is told to. Whether it may run is the caller's question. */
export function jobFor(host: Host, request: Launch): Job {
  const { sandbox, python } = request;
  return {
    script: scriptFor(host, request),
    files: { ...request.files, command: request.command },
    policy: sandbox ? policyFor(host, sandbox.hosts, python) : undefined,
    environment: host.environment,
    limits: host.limits,
  };
}

function policyFor(host: Host, hosts: string[], python: Python | undefined): Policy {
  const programs = [
    sandboxRuntimeBinaries(),
    ...programFolders(dirname(dirname(process.execPath))),
    ...(python?.folders ?? []),
  ];
  const readable = [...host.skills, host.outputs, ...programs]
    .flatMap((path) => [path, canonical(path)])
    .filter((path) => !host.hidden.some((secret) => secret === path));
  return {
    hidden: host.hidden,
    readable: [...new Set(readable)].filter((path) => !isWithin(path, host.workspace)),
    writable: [host.workspace, host.scratch],
    hosts,
  };
}

/** Whatever leads into the scratch folder is set here, on the inner side of the sandbox's wall. */
function scriptFor(host: Host, request: Launch): string {
  const { sandbox, python, workingDirectory } = request;
  const variables = {
    HOME: join(host.scratch, 'home'),
    TMPDIR: join(host.scratch, 'tmp'),
    PATH: [host.environment.PATH, dirname(process.execPath)].join(delimiter),
    TERM: 'dumb',
    NO_COLOR: '1',
    // Each would have npm call its registry unasked, and so raise a question about that host.
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
    ...request.variables,
  };
  return [
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`),
    '[ -d "$HOME" -a -d "$TMPDIR" ] || mkdir -p "$HOME" "$TMPDIR"',
    process.platform === 'linux' ? linuxLimits(host, Boolean(sandbox)) : '',
    sandbox ? networkScript(sandbox.hosts) : '',
    python ? activation(python) : '',
    `cd ${quote(join(host.workspace, workingDirectory))} || exit`,
    // Through a file, as an argument can be only 128 KiB long.
    `exec nice -n ${NICENESS} bash -c 'eval "$(<"$HOLDALL_JOB/command")"'`,
  ].join('\n');
}

/** Each holds only where the kernel has it. */
function linuxLimits({ limits }: Host, isSandboxed: boolean): string {
  const tasks = Math.max(FEWEST_TASKS, limits.processes * TASKS_PER_PROCESS);
  const steps = [
    // If memory runs out between two looks, the kernel picks the command and not the server.
    'echo 1000 >/proc/self/oom_score_adj',
    // Where the kernel shares time between sessions, `nice` counts only inside one.
    `echo ${NICENESS} >/proc/self/autogroup`,
    // Outside the sandbox this would count all of the user's programs.
    ...(isSandboxed ? [`ulimit -u ${tasks}`] : []),
  ];
  return `{ ${steps.join('; ')}; } 2>/dev/null`;
}
