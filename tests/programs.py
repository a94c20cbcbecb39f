"""The installed commands, run as a user runs them."""

import os
import subprocess
import sys
from pathlib import Path

ENV = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def command(*words, cwd=None, status=0, typed=""):
    """Run a command, which must exit with `status`."""
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=ENV, input=typed, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done
