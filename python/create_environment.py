"""Makes the virtual environment that commands run in. Like them, it runs inside the sandbox."""

import fcntl
import pathlib
import shutil
import sys
import venv

target, ready, packages, pip_wheel, *package_folders = sys.argv[1:]
root = pathlib.Path(target)
root.mkdir(exist_ok=True)
with open(root / "lock", "w") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    if not (root / ready).exists():
        # venv keeps a link that is there, even one to a place that the sandbox no longer shows.
        for link in root.glob("bin/python*"):
            if link.is_symlink() and not link.exists():
                link.unlink()
        venv.create(root, symlinks=True)
        shutil.copyfile(
            pathlib.Path(__file__).with_name("holdall_toolkit.py"),
            pathlib.Path(packages, "holdall_toolkit.py"),
        )
        # Named one by one, as the interpreter may be a virtual environment or use the user's home.
        folders = [f"import site; site.addsitedir({folder!a})" for folder in package_folders]
        lines = [f"import sys; sys.path.append({pip_wheel!a})", *folders, "import holdall_toolkit"]
        pathlib.Path(packages, "system.pth").write_text("\n".join(lines) + "\n")
        for name in ("pip", "pip3"):
            script = root / "bin" / name
            script.write_text('#!/bin/sh\nexec python -m pip "$@"\n')
            script.chmod(0o755)
        for earlier in root.glob("ready*"):
            earlier.unlink()
        (root / ready).touch()
