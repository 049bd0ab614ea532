import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { isWithin } from '#protocol/paths';
import { sandboxRuntimeBinaries } from '../storage/programs';
import { canonical, installedFolders, programFolders, type Host } from './host';
import type { Job, Policy } from './job';
import { networkScript } from './network-script';
import { activation } from './python/environment';
import type { Python } from './python/interpreter';
import { usableFolders } from './readable-folders';
import { quote } from './shell';
import { systemFiles } from './system-files';

/** What one command may reach, besides the programs and its scratch folder. */
export interface Reach {
  hosts: string[];
  /** The owner's read-only folders. */
  readable?: string[];
}

export interface Launch {
  /** Shell text. It finds `files` in the folder `$HOLDALL_JOB`. */
  command: string;
  files?: Record<string, string>;
  /** Relative to the workspace. */
  workingDirectory: string;
  /** `false` runs it without one. */
  sandbox: Reach | false;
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
    policy: sandbox ? policyFor(host, sandbox, python) : undefined,
    environment: host.environment,
    limits: host.limits,
    niceness: NICENESS,
  };
}

/** Those of `programs` that a command would find. */
export function runnable(host: Host, sandbox: Launch['sandbox'], programs: string[]): string[] {
  const shown = sandbox && policyFor(host, sandbox, undefined).readable;
  const isShown = (path: string): boolean => !shown || shown.some((top) => isWithin(path, top));
  const isFound = (path: string): boolean =>
    existsSync(path) && isShown(path) && isShown(canonical(path));
  const folders = host.environment.PATH.split(delimiter);
  return programs.filter((program) => folders.some((folder) => isFound(join(folder, program))));
}

/** An allow-list: every folder at the root is hidden, and what is needed is shown again. */
function policyFor(host: Host, reach: Reach, python: Python | undefined): Policy {
  const programs = [
    sandboxRuntimeBinaries(),
    process.execPath,
    ...programFolders(dirname(dirname(process.execPath))),
    ...installedFolders(host),
    ...(python?.folders ?? []),
  ];
  const readable = [...new Set([...host.skills, host.outputs, ...programs])]
    .filter((path) => existsSync(path))
    .flatMap((path) => [path, canonical(path)])
    .concat(systemFiles(), usableFolders(host, reach.readable ?? []))
    .filter(
      (path) => !host.hidden.includes(path) && !isWithin(path, (host.whole ?? host).workspace),
    );
  // A link is as hidden as what it leads to, and the sandbox has a /proc and a /dev of its own.
  const roots = readdirSync('/', { withFileTypes: true })
    .filter((entry) => !entry.isSymbolicLink())
    .map(({ name }) => `/${name}`)
    .filter((path) => ![...readable, '/proc', '/dev'].includes(path));
  return {
    hidden: [...new Set([...roots, ...host.hidden])].filter((path) => existsSync(path)),
    readable: [...new Set(readable)].filter((path) => existsSync(path)),
    writable: [host.workspace, host.scratch],
    hosts: reach.hosts,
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
    python ? activation(python, host) : '',
    `cd ${quote(join(host.workspace, workingDirectory))} || exit`,
    // Through a file, as an argument can be only 128 KiB long.
    `exec bash -c 'eval "$(<"$HOLDALL_JOB/command")"'`,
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
