import { delimiter, dirname, join } from 'node:path';
import { isWithin } from '#protocol/paths';
import { activation, SETUP_FILES } from './python/environment';
import type { Python } from './python/interpreter';
import { sandboxRuntimeBinaries } from '../storage/programs';
import { canonical, programFolders, type Host } from './host';
import { SCRIPT_FILE, type Policy, type Report } from './job';
import { runJob, type JobRequest } from './run-job';
import { quote } from './shell';

export interface Launch extends Pick<JobRequest, 'timeoutSeconds' | 'signal' | 'onOutput'> {
  /** Shell text. It finds `files` in the folder `$HOLDALL_JOB`. */
  command: string;
  files?: Record<string, string>;
  /** Relative to the workspace. */
  workingDirectory: string;
  /** The hosts it may reach from the sandbox, or `false` to run it without one. */
  sandbox: { hosts: string[] } | false;
  python?: Python;
}

// sandbox-runtime starts its bridge to the proxy in the background, and a quick command can win.
const AWAIT_PROXY = `for _ in {1..500}; do
  (: </dev/tcp/127.0.0.1/"\${HTTP_PROXY##*:}") 2>/dev/null && break; sleep 0.01
done`;

/** Runs a command as it is told to. Whether it may run is the caller's question. */
export function launch(host: Host, request: Launch): Promise<Report> {
  const { sandbox, python, timeoutSeconds, signal, onOutput } = request;
  return runJob({
    files: {
      ...SETUP_FILES,
      ...request.files,
      command: request.command,
      [SCRIPT_FILE]: scriptFor(host, request),
    },
    policy: sandbox ? policyFor(host, sandbox.hosts, python) : undefined,
    environment: host.environment,
    proxyEnvironment: host.proxyEnvironment,
    timeoutSeconds,
    signal,
    onOutput,
  });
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
function scriptFor(host: Host, { sandbox, python, workingDirectory }: Launch): string {
  const variables = {
    HOME: join(host.scratch, 'home'),
    TMPDIR: join(host.scratch, 'tmp'),
    PATH: [host.environment.PATH, dirname(process.execPath)].join(delimiter),
    TERM: 'dumb',
    NO_COLOR: '1',
    // Other machines on the local network go through the filter too, so that they can be allowed.
    NO_PROXY: 'localhost,127.0.0.1,::1',
    no_proxy: 'localhost,127.0.0.1,::1',
  };
  return [
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`),
    'mkdir -p "$HOME" "$TMPDIR"',
    sandbox ? AWAIT_PROXY : '',
    python ? activation(python) : '',
    `cd ${quote(join(host.workspace, workingDirectory))} || exit`,
    // Through a file, as an argument can be only 128 KiB long.
    `exec bash -c 'eval "$(<"$HOLDALL_JOB/command")"'`,
  ].join('\n');
}
