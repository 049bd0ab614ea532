"""Holds up the import of a missing toolkit module while the server installs the toolkit.

The program then goes on from that line, so nothing is run twice. The request is an empty file,
which the server removes when it has finished, whether or not it succeeded.
"""

import os
import sys


class ToolkitFinder:
    def __init__(self, request, modules):
        self.request = request
        self.modules = modules

    def find_spec(self, name, path=None, target=None):
        if name not in self.modules:
            return None
        import importlib.machinery
        import time

        self.modules = ()
        open(self.request, "w").close()
        # A process that outlives its command, as one without a sandbox can, gets no answer.
        while os.path.exists(self.request) and os.path.exists(os.environ.get("HOLDALL_JOB", "/")):
            time.sleep(0.1)
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name)


# Last in line, so it is asked only for what is nowhere else.
if "HOLDALL_TOOLKIT_REQUEST" in os.environ:
    sys.meta_path.append(
        ToolkitFinder(
            os.environ["HOLDALL_TOOLKIT_REQUEST"], os.environ["HOLDALL_TOOLKIT_MODULES"].split()
        )
    )
