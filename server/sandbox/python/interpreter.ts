import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { HoldallError } from '#protocol/errors';
import { installation } from '../../installation';
import { errnoOf } from '../../storage/disk';
import { canonical, isWritable, pick, programFolders, type Host, type HostOptions } from '../host';

export interface Python {
  /** The real interpreter, not a shim that needs the home to find it. */
  executable: string;
  version: string;
  /** Where the packages that came with it are. */
  siteFolders: string[];
  hasNumpy: boolean;
  /** All that the sandbox must show for it to run. */
  folders: string[];
  /** The agent's virtual environment, within a scratch folder. Commands write there, so the server never runs it. */
  environment: string;
  /** Where the toolkit is, once it is installed. */
  toolkit: string;
}

type Description = Pick<Python, 'executable' | 'version' | 'siteFolders' | 'hasNumpy'> & {
  prefixes: string[];
};

export const TOOLKIT_LIST = join(installation.pythonFolder, 'toolkit.txt');

const DESCRIBE = `
import json, os, site, sys
folders = [site.getusersitepackages(), *site.getsitepackages()]
print(json.dumps({
    "executable": sys.executable,
    "version": "%d.%d.%d" % sys.version_info[:3],
    "prefixes": [sys.prefix, sys.base_prefix],
    "siteFolders": [folder for folder in folders if os.path.isdir(folder)],
    "hasNumpy": any(os.path.isdir(os.path.join(folder, "numpy")) for folder in folders),
}))`;

/** What version managers and relocated builds need to find their interpreter. */
const MANAGER_VARIABLES = /^(HOME|(PYENV|ASDF|MISE|XDG)_\w+)$/;

/** Asks the user's own interpreter about itself, in isolated mode and far from the workspace. */
export async function findPython(host: Host, options: HostOptions): Promise<Python> {
  const { python = 'python3' } = options;
  const program = python.includes('/') ? resolve(python) : python;
  if (program.includes('/') && isWritable(program, host)) {
    throw new HoldallError('forbidden', `${program} is in a folder that the agent can change`);
  }
  const { stdout } = await promisify(execFile)(program, ['-I', '-c', DESCRIBE], {
    cwd: '/',
    env: { ...host.environment, ...pick(options.environment, MANAGER_VARIABLES) },
    timeout: 60_000,
  }).catch((cause: Error & { stderr?: string }) => {
    const why = errnoOf(cause) === 'ENOENT' ? 'was not found' : 'does not run';
    const message = [`${program} ${why}`, cause.stderr?.trim()].filter(Boolean).join(': ');
    throw new HoldallError('not-found', message, { cause });
  });
  const { prefixes, ...found } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as Description;
  // Installed packages suit one interpreter and minor version, so each gets its own environment.
  const name = `python${minorVersion(found)}-${digestOf(found.executable)}`;
  const programs = [
    dirname(found.executable),
    canonical(found.executable),
    ...prefixes.flatMap(programFolders),
  ];
  return {
    ...found,
    siteFolders: found.siteFolders.map(canonical),
    folders: [...programs, ...found.siteFolders, installation.pythonFolder, host.toolkits],
    environment: name,
    toolkit: join(host.toolkits, `${name}-${digestOf(await readFile(TOOLKIT_LIST))}`),
  };
}

export function digestOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 8);
}

export function minorVersion({ version }: Pick<Python, 'version'>): string {
  return version.split('.', 2).join('.');
}
