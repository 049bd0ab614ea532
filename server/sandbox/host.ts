import { existsSync, realpathSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { isWithin } from '#protocol/paths';
import type { Layout } from '../storage/layout';
import type { CommandLimits } from './job';
import { limitsOf } from './limits';
import { SYSTEM_SECRETS } from './system-files';

export interface HostOptions {
  /** The server's environment. Commands get only its search path, locale and time zone. */
  environment: Record<string, string | undefined>;
  /** The interpreter to use in place of `python3`. */
  python?: string;
  /** Secrets that may lie outside the home and the server's folder, such as the TLS key. */
  hiddenPaths?: string[];
  limits?: Partial<CommandLimits>;
}

/** The machine as commands may know it. All paths are absolute and free of links. */
export interface Host {
  workspace: string;
  home: string;
  state: string;
  /** Lasts between commands: their home, temporary files and Python environment. */
  scratch: string;
  /** Long outputs. The server writes there, so commands must not be able to. */
  outputs: string;
  /** Where the server installs the Python toolkit, likewise. */
  toolkits: string;
  skills: string[];
  /** Secrets, which stay hidden even inside a folder that is shown. */
  hidden: string[];
  /** Safe outside the sandbox: its `PATH` holds no folder that a command can write. */
  environment: Record<string, string> & { PATH: string };
  proxyEnvironment: Record<string, string>;
  /** How the owner's pip finds its settings. They may hold a password, so no command gets them. */
  pipEnvironment: Record<string, string>;
  limits: CommandLimits;
  /** For a project, whose folder is `workspace` here: the machine with all of the workspace. */
  whole?: Host;
}

const LOCALE_VARIABLES = /^(LANG|LANGUAGE|LC_\w+|TZ)$/;
const PROXY_VARIABLES = /^(http|https|no)_proxy$/i;
const PIP_VARIABLES =
  /^(PIP_\w+|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|HOME|NETRC|XDG_CONFIG_\w+)$/;
/** sandbox-runtime would take a path with one of these for a pattern. */
export const PATTERN_SIGNS = /[*?[\]]/;
const PROGRAM_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'ssl', 'pyvenv.cfg'];
const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';
/** On Linux a hidden folder is an empty one in memory, which gives each command its own /tmp. */
const HIDDEN_ON_LINUX = ['/tmp', '/var/tmp', '/run/user', '/run/credentials', '/run/secrets'];
const HIDDEN_ON_MACOS = ['/tmp', '/var/tmp', tmpdir()];

export async function surveyHost(layout: Layout, options: HostOptions): Promise<Host> {
  const own = ownFolder(layout);
  const [workspace, scratch, outputs, toolkits] = await Promise.all([
    layout.isWorkspaceChosen ? canonical(layout.workspace) : ensureFolder(layout.workspace),
    ensureFolder(join(own, 'scratch'), 0o700),
    ensureFolder(join(own, 'outputs'), 0o700),
    ensureFolder(join(own, 'toolkits'), 0o700),
  ]);
  return {
    workspace,
    home: canonical(options.environment.HOME ?? homedir()),
    state: canonical(layout.state),
    scratch,
    outputs,
    toolkits,
    skills: [layout.systemSkills, layout.skills].map(canonical),
    hidden: hiddenPaths(layout, options),
    environment: {
      LANG: 'C.UTF-8',
      // The sandbox cannot show /etc/localtime where that is a link.
      TZ: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
      ...pick(options.environment, LOCALE_VARIABLES),
      PATH: searchPath(layout, options),
    },
    proxyEnvironment: pick(options.environment, PROXY_VARIABLES),
    pipEnvironment: pick(options.environment, PIP_VARIABLES),
    limits: limitsOf(options.limits),
  };
}

/** A project's commands have its folder for a workspace, and a home and outputs of their own (S5). */
export async function hostOfProject(whole: Host, id: string, folder: string): Promise<Host> {
  const own = folderOfProject(whole, id);
  return {
    ...whole,
    workspace: join(whole.workspace, folder),
    scratch: await ensureFolder(join(own, 'scratch'), 0o700),
    outputs: await ensureFolder(join(own, 'outputs'), 0o700),
    hidden: [...whole.hidden, whole.workspace],
    whole,
  };
}

/** In hex, since two ids may differ only in case. */
export function folderOfProject({ scratch }: Host, id: string): string {
  return join(dirname(scratch), 'projects', Buffer.from(id).toString('hex'));
}

export function hiddenPaths(layout: Layout, options: HostOptions): string[] {
  const { HOME = homedir() } = options.environment;
  const hidden = [HOME, homedir(), layout.dir, dirname(layout.state), layout.state].concat(
    layout.isWorkspaceChosen ? layout.workspace : [],
    options.hiddenPaths ?? [],
    SYSTEM_SECRETS,
    process.platform === 'linux' ? HIDDEN_ON_LINUX : HIDDEN_ON_MACOS,
  );
  return [...new Set(hidden.map(canonical))].filter((path) => path !== '/');
}

/** The server's `PATH`, without the folders that a command can write. */
export function searchPath(layout: Layout, { environment }: HostOptions): string {
  const writable = {
    workspace: canonical(layout.workspace),
    scratch: canonical(join(ownFolder(layout), 'scratch')),
  };
  const folders = (environment.PATH ?? '').split(delimiter);
  const safe = folders.filter((folder) => isAbsolute(folder) && !isWritable(folder, writable));
  return safe.join(delimiter) || DEFAULT_PATH;
}

export function isInstalled(host: Host, program: string): boolean {
  return host.environment.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** The programs on the search path with their libraries, but for those in a hidden folder. */
export function installedFolders({ environment, hidden }: Host): string[] {
  const isHidden = (path: string): boolean => hidden.some((secret) => isWithin(path, secret));
  return environment.PATH.split(delimiter)
    .filter((folder) => /\/s?bin\/?$/.test(folder) && !isHidden(canonical(folder)))
    .flatMap((folder) => [folder, ...programFolders(dirname(folder))]);
}

/** True if a command could change what `path` leads to. */
export function isWritable(path: string, host: Pick<Host, 'workspace' | 'scratch'>): boolean {
  const location = canonical(path);
  if (isWithin(location, host.workspace) || isWithin(location, host.scratch)) return true;
  return dirname(path) !== path && isWritable(dirname(path), host);
}

/** The parts of an installation that its programs need, as its prefix may be the whole home. */
export function programFolders(prefix: string): string[] {
  return PROGRAM_PARTS.map((part) => join(prefix, part));
}

export function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

export function pick(
  environment: HostOptions['environment'],
  names: RegExp,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value && names.test(name) ? [[name, value]] : [],
    ),
  );
}

function ownFolder(layout: Layout): string {
  return join(dirname(layout.state), 'sandbox');
}

async function ensureFolder(path: string, mode?: number): Promise<string> {
  await mkdir(path, { recursive: true, mode });
  return canonical(path);
}
