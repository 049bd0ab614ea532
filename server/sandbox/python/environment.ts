import { join } from 'node:path';
import { quote } from '../shell';
import { minorVersion, type Python } from './interpreter';

// The .pth file covers an interpreter that is itself a virtual environment, and packages in the
// user's home. pip comes from the system where it can: installing a copy takes seconds.
const CREATE_ENVIRONMENT = String.raw`
import fcntl, pathlib, sys, venv

target, packages, *site_folders = sys.argv[1:]
root = pathlib.Path(target)
root.mkdir(exist_ok=True)
with open(root / "lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if not (root / "ready").exists():
        venv.create(root, system_site_packages=True, symlinks=True)
        lines = "".join(f"import site; site.addsitedir({folder!a})\n" for folder in site_folders)
        pathlib.Path(packages, "system.pth").write_text(lines)
        for name in ("pip", "pip3"):
            (root / "bin" / name).write_text(
                '#!/bin/sh\npython -c "import pip" 2>/dev/null || python -m ensurepip >/dev/null\n'
                'exec python -m pip "$@"\n'
            )
            (root / "bin" / name).chmod(0o755)
        (root / "ready").touch()
`;

/** The job files that `activation` relies on. */
export const SETUP_FILES = { 'create_environment.py': CREATE_ENVIRONMENT };

const VARIABLES = [
  'PYTHONUNBUFFERED=1',
  'PYTHONUTF8=1',
  'PYTHONDONTWRITEBYTECODE=1',
  'PIP_DISABLE_PIP_VERSION_CHECK=1',
  'MPLBACKEND=Agg',
];

function packagesFolder(python: Python): string {
  return join(python.environment, `lib/python${minorVersion(python)}/site-packages`);
}

/** Shell text that enters the lasting environment, and makes it on first use. */
export function activation(python: Python): string {
  const places = [python.environment, packagesFolder(python), ...python.siteFolders];
  return `export VIRTUAL_ENV=${quote(python.environment)} ${VARIABLES.join(' ')}
    [ -e "$VIRTUAL_ENV/ready" ] ||
      ${quote(python.executable)} -I "$HOLDALL_JOB/create_environment.py" ${places.map(quote).join(' ')}
    export PATH="$VIRTUAL_ENV/bin:$PATH"`;
}
