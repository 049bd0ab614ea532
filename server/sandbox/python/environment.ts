import { join } from 'node:path';
import { installation } from '../../installation';
import { canonical, type Host } from '../host';
import { quote } from '../shell';
import { digestOf, minorVersion, type Python } from './interpreter';

/** Shipped, as a bare Python has neither pip nor a way to get it. It runs from its wheel. */
export const PIP_WHEEL = join(installation.pythonFolder, 'pip-25.3-py3-none-any.whl');

const VARIABLES = [
  'PYTHONUNBUFFERED=1',
  'PYTHONUTF8=1',
  'PYTHONDONTWRITEBYTECODE=1',
  'PIP_DISABLE_PIP_VERSION_CHECK=1',
  'PIP_ROOT_USER_ACTION=ignore',
  'MPLBACKEND=Agg',
  // The sandbox keeps pip from the service that checks certificates on macOS.
  ...(process.platform === 'darwin' ? ['PIP_USE_DEPRECATED=legacy-certs'] : []),
];

/** Where an import looks, in order. The first holds what the agent has installed. */
export function packageFolders(python: Python, { scratch }: Host): string[] {
  const { environment, siteFolders, toolkit } = python;
  const own = join(scratch, environment, `lib/python${minorVersion(python)}/site-packages`);
  // Packages that were built against the owner's NumPy would break with another.
  return python.hasNumpy ? [own, ...siteFolders, toolkit] : [own, toolkit, ...siteFolders];
}

/** Shell text that enters the lasting environment, and brings it up to date where it is not. */
export function activation(python: Python, host: Host): string {
  const [own = '', ...others] = packageFolders(python, host);
  const environment = join(host.scratch, python.environment);
  const places = [own, PIP_WHEEL, ...others];
  // The sandbox shows folders, and not the links that lead to them.
  const executable = canonical(python.executable);
  const ready = `ready-${digestOf([installation.version, executable, ...places].join())}`;
  const script = join(installation.pythonFolder, 'create_environment.py');
  const create = [executable, '-I', script, environment, ready, ...places];
  return `export VIRTUAL_ENV=${quote(environment)} ${VARIABLES.join(' ')}
    [ -e "$VIRTUAL_ENV/${ready}" ] || ${create.map(quote).join(' ')}
    export PATH="$VIRTUAL_ENV/bin:$PATH"`;
}
